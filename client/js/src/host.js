// Gives the core a clock, fetch and WebSocket. The core decides what to request and when; this file only does the I/O.
import { LoginLayout } from "./abi.js";
import { Core } from "./core.js";

/** With this much unsent, the socket is behind and packets are dropped. The next packet repeats the inputs that matter. */
const UNSENT_BYTES_MAX = 4096;
/** The limit on queued datagrams. It is more than normally arrive between two frames. */
const ARRIVALS_MAX = 1024;

/**
 * Guesses why a request or a socket failed. Browsers do not tell a page the reason.
 * @param {string} url
 */
function likelyCause(url) {
  const page = globalThis.location;
  if (globalThis.navigator?.onLine === false) return "this device is offline";
  if (page?.protocol === "https:" && /^(http|ws):/.test(url)) return "a page that came by HTTPS needs an HTTPS server";
  return `it may be down, or may take no pages from the origin ${page?.origin}`;
}

/** A client's WebAssembly core, connected to the browser's I/O. */
export class Host {
  /** @type {Core} */
  core = /** @type {any} */ (undefined);
  /** The core's handle. */
  client = 0;
  /** Called whenever a datagram, a response or a failure has been queued. */
  onArrival = () => {};
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Uint8Array<ArrayBuffer> | undefined} Kept until the socket opens, as no timer may be running to resend it. */
  #firstDatagram;
  /** @type {(() => void)[]} Input for the core. It is queued so that nothing changes between updates. */
  #arrivals = [];
  #closing = new AbortController();

  /**
   * @param {WebAssembly.Module} module
   * @param {{ server?: string, name?: string, secret?: string, token?: string }} login
   */
  static async join(module, login) {
    const host = new Host();
    const core = (host.core = new Core(await WebAssembly.instantiate(module, { host: host.#imports() })));
    const texts = [login.server, login.name, login.secret, login.token];
    const [server, name, secret, token] = texts.map((text) => core.lendText(text));
    const lent = core.lendStruct(LoginLayout, { server, name, secret, token, transport: 0 });
    host.client = core.call("tw_host_join", lent);
    return host;
  }

  /** Aborts when the host is closed. */
  get signal() {
    return this.#closing.signal;
  }

  /** Passes all queued input to the core. */
  deliver() {
    for (const handOver of this.#arrivals.splice(0)) handOver();
  }

  close() {
    this.#closing.abort();
    this.#closeSocket();
    this.#arrivals = [];
  }

  /** @returns {Record<string, (...values: number[]) => number | void>} */
  #imports() {
    return {
      now_us: () => Math.floor(performance.now() * 1000),
      open_socket: (url, length) => this.#openSocket(this.core.textAt(url, length)),
      send: (datagram, length) => {
        if (this.#socket?.readyState === WebSocket.CONNECTING) {
          this.#firstDatagram = this.core.bytesAt(datagram, length).slice();
        } else if (this.#socket?.readyState === WebSocket.OPEN && this.#socket.bufferedAmount < UNSENT_BYTES_MAX) {
          this.#socket.send(this.core.bytesAt(datagram, length));
        }
      },
      fetch: (number, url, urlLength, body, length, timeoutMs) => {
        const request = body === 0 ? {} : { method: "POST", body: this.core.bytesAt(body, length).slice() };
        this.#fetch(number, this.core.textAt(url, urlLength), request, timeoutMs);
      },
    };
  }

  /** @param {() => void} handOver */
  #arrive(handOver) {
    if (this.#closing.signal.aborted) return;
    this.#arrivals.push(handOver);
    // A request may fail while the core is still running, and the core is not reentrant. So notify later.
    queueMicrotask(this.onArrival);
  }

  /**
   * @param {number} number
   * @param {string} url
   * @param {RequestInit} request
   * @param {number} timeoutMs
   */
  async #fetch(number, url, request, timeoutMs) {
    /** @type {(status: number, body: Uint8Array) => void} */
    const answer = (status, body) => {
      const { core, client } = this;
      this.#arrive(() => core.call("tw_host_answer", client, number, status, core.lendBytes(body), body.length));
    };
    try {
      const signal = AbortSignal.any([this.#closing.signal, AbortSignal.timeout(timeoutMs)]);
      const response = await fetch(url, { ...request, credentials: "omit", signal });
      answer(response.status, new Uint8Array(await response.arrayBuffer()));
    } catch (error) {
      const cause = error instanceof TypeError ? likelyCause(url) : String(error);
      answer(0, new TextEncoder().encode(cause));
    }
  }

  /** @param {string} url */
  #openSocket(url) {
    /** @param {unknown} cause */
    const lose = (cause) =>
      this.#arrive(() => this.core.call("tw_host_lose_socket", this.client, `cannot reach ${url}: ${cause}`));
    this.#closeSocket();
    try {
      this.#socket = new WebSocket(url);
    } catch (error) {
      return lose(error);
    }
    this.#socket.binaryType = "arraybuffer";
    let hasOpened = false;
    this.#socket.onopen = () => {
      hasOpened = true;
      if (this.#firstDatagram) this.#socket?.send(this.#firstDatagram);
    };
    this.#socket.onclose = () => lose(hasOpened ? "the connection was closed" : likelyCause(url));
    this.#socket.onmessage = ({ data }) => {
      if (typeof data === "string" || this.#arrivals.length >= ARRIVALS_MAX) return;
      const bytes = new Uint8Array(data);
      this.#arrive(() => this.core.call("tw_host_receive", this.client, this.core.lendBytes(bytes), bytes.length));
    };
  }

  #closeSocket() {
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#socket = this.#firstDatagram = undefined;
  }
}
