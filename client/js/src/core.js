// Calls into the WebAssembly by the conventions of tickwright.h, and copies values in and out.
import { ABI_VERSION, Errors } from "./abi.js";
import { TickwrightError } from "./error.js";

/** @typedef {number | bigint | string} Argument Text is copied in for the call. */
/**
 * @template T
 * @typedef {{ bytes: number, read: (view: DataView, at: number) => T }} Layout
 */

/** The first size of the buffer for results. It holds 250 units, and grows for more. */
const FIRST_ANSWER_BYTES = 16 << 10;
const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

/** One instance of the WebAssembly. */
export class Core {
  /** @type {Record<string, (...values: (number | bigint)[]) => number>} */
  #exports;
  #memory;
  #view;
  #answer = { at: 0, bytes: 0 };
  /** @type {{ at: number, bytes: number }[]} Memory for the next call's arguments, freed after that call. */
  #lent = [];
  /** @type {TickwrightError | undefined} Set after a trap, because the instance's memory can no longer be trusted. */
  #trap;

  /** @param {WebAssembly.Instance} instance */
  constructor({ exports }) {
    this.#exports = /** @type {any} */ (exports);
    this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    this.#view = new DataView(this.#memory.buffer);
    if (this.#exports.tw_abi_version() !== ABI_VERSION) {
      throw new TickwrightError("internal", "tickwright.wasm is of another version than the package");
    }
    this.#answer = this.#allocate(FIRST_ANSWER_BYTES);
  }

  /** A view of the instance's memory. It is valid until the next call, which may move the memory. */
  get view() {
    if (this.#view.buffer !== this.#memory.buffer) this.#view = new DataView(this.#memory.buffer);
    return this.#view;
  }

  /**
   * @param {number} at
   * @param {number} length
   */
  bytesAt(at, length) {
    return new Uint8Array(this.#memory.buffer, at >>> 0, length);
  }

  /**
   * @param {number} at
   * @param {number} length
   */
  textAt(at, length) {
    return decoder.decode(this.bytesAt(at, length));
  }

  /**
   * Copies bytes into the instance, and returns their address. They are freed after the next call.
   * @param {Uint8Array} bytes
   */
  lendBytes(bytes) {
    const at = this.#lend(bytes.length);
    this.bytesAt(at, bytes.length).set(bytes);
    return at;
  }

  /** @param {string | undefined} text */
  lendText(text) {
    if (text === undefined) return 0;
    if (typeof text !== "string" || text.includes("\0")) {
      throw new TickwrightError("badArgument", "text has to be a string without a zero character");
    }
    return this.lendBytes(encoder.encode(`${text}\0`));
  }

  /**
   * @template T
   * @param {{ bytes: number, write: (view: DataView, at: number, value: T) => void }} layout
   * @param {T} value
   */
  lendStruct(layout, value) {
    const at = this.#lend(layout.bytes);
    layout.write(this.view, at, value);
    return at;
  }

  /**
   * Returns a function's result, or throws if it is an error.
   * @param {string} name
   * @param {Argument[]} values
   */
  call(name, ...values) {
    const result = this.#invoke(name, values);
    if (result < 0) throw this.#error(result);
    return result;
  }

  /**
   * Like `call`, but returns undefined for the error `absent`.
   * @param {string} name
   * @param {Argument[]} values
   */
  find(name, ...values) {
    const result = this.#invoke(name, values);
    if (result >= 0) return result;
    if (Errors[result] !== "absent") throw this.#error(result);
    return undefined;
  }

  /**
   * @template T
   * @param {Layout<T>} layout
   * @param {string} name
   * @param {Argument[]} values
   */
  readOne(layout, name, ...values) {
    const { at } = this.#answer;
    return this.find(name, ...values, at) === undefined ? undefined : layout.read(this.view, at);
  }

  /**
   * Reads a list. The error `absent` gives an empty list.
   * @template T
   * @param {Layout<T>} layout
   * @param {string} name
   * @param {Argument[]} values
   */
  readList({ bytes, read }, name, ...values) {
    const count = this.#fill(bytes, name, values) ?? 0;
    const [view, start] = [this.view, this.#answer.at];
    /** @type {T[]} */
    const items = new Array(count);
    for (let index = 0; index < count; index++) items[index] = read(view, start + index * bytes);
    return items;
  }

  /**
   * @param {string} name
   * @param {Argument[]} values
   */
  readText(name, ...values) {
    const length = this.#fill(1, name, values);
    return length === undefined ? undefined : this.textAt(this.#answer.at, length);
  }

  /**
   * Reads a whole list or text into the result buffer, and returns its length. The buffer grows until there is also
   * room for a zero byte.
   * @param {number} itemBytes
   * @param {string} name
   * @param {Argument[]} values
   * @returns {number | undefined}
   */
  #fill(itemBytes, name, values) {
    const { at, bytes } = this.#answer;
    const capacity = Math.floor(bytes / itemBytes);
    const count = this.find(name, ...values, at, capacity);
    if (count === undefined || count < capacity) return count;
    this.#answer = this.#allocate(2 * (count + 1) * itemBytes);
    this.#exports.tw_host_free(at, bytes);
    return this.#fill(itemBytes, name, values);
  }

  /**
   * @param {string} name
   * @param {Argument[]} values
   */
  #invoke(name, values) {
    if (this.#trap) throw this.#trap;
    try {
      const result = this.#exports[name](...values.map((it) => (typeof it === "string" ? this.lendText(it) : it)));
      for (let lent; (lent = this.#lent.pop()); ) this.#exports.tw_host_free(lent.at, lent.bytes);
      return result;
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      throw (this.#trap = new TickwrightError("internal", `${error.message}: ${this.#message()}`));
    }
  }

  /** @param {number} result */
  #error(result) {
    return new TickwrightError(Errors[result], this.#message());
  }

  #message() {
    const { at, bytes } = this.#answer;
    return this.textAt(at, Math.max(0, Math.min(this.#exports.tw_error_message(at, bytes), bytes - 1)));
  }

  /** @param {number} bytes */
  #lend(bytes) {
    const lent = this.#allocate(bytes);
    this.#lent.push(lent);
    return lent.at;
  }

  /** @param {number} bytes */
  #allocate(bytes) {
    if (this.#trap) throw this.#trap;
    const at = this.#exports.tw_host_allocate(bytes) >>> 0;
    if (at === 0) throw new TickwrightError("internal", `there is no memory for ${bytes} bytes`);
    return { at, bytes };
  }
}

/**
 * Returns the C value of an enum's variant, given its name.
 * @template {string} Word
 * @param {Record<number, Word>} words
 * @param {Word} word
 */
export function numberOf(words, word) {
  const found = Object.entries(words).find((entry) => entry[1] === word);
  if (!found) throw new TickwrightError("badArgument", `\`${word}\` is not one of ${Object.values(words).join(", ")}`);
  return Number(found[0]);
}

/**
 * Checks an id. Without this, WebAssembly would turn a non-number into 0, which is the id of another row.
 * @param {number} id
 */
export function idOf(id) {
  if (!Number.isSafeInteger(id)) throw new TickwrightError("badArgument", `an id is a whole number, not \`${id}\``);
  return BigInt(id);
}
