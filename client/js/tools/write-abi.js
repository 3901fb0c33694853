// Turns the C header's enums and structs into JavaScript, so that no name, number or offset is written twice.
//
//     node write-abi.js HEADER OUTPUT
import { writeFileSync } from "node:fs";
import { readHeader } from "./read-header.js";

/** @import { Declaration, Field } from "./read-header.js" */

/**
 * @typedef {object} Type A C type in wasm32.
 * @property {number} bytes
 * @property {number} alignment
 * @property {string} js Its type in JavaScript.
 * @property {(at: string) => string} read An expression that reads it from `view`.
 * @property {(at: string, value: string) => string} [write] A statement that writes it there.
 * @property {Member[]} [members]
 */
/** @typedef {{ name: string, doc: string, type: Type, offset: number }} Member */

/** The structs that are arguments. The others are only read. */
const WRITTEN = ["Login", "Target", "Vector"];

/** @type {(bytes: number, accessor: string) => Type} */
const scalar = (bytes, accessor) => ({
  bytes,
  alignment: bytes,
  js: "number",
  read: (at) => `view.get${accessor}(${at}, true)`,
  write: (at, value) => `view.set${accessor}(${at}, ${value}, true)`,
});

/** @type {Record<string, Type>} */
const types = {
  bool: { bytes: 1, alignment: 1, js: "boolean", read: (at) => `view.getUint8(${at}) !== 0` },
  float: scalar(4, "Float32"),
  int32_t: scalar(4, "Int32"),
  uint32_t: scalar(4, "Uint32"),
  "const char *": scalar(4, "Uint32"),
  // Ids, ticks and counts stay far below 2^53.
  uint64_t: {
    ...scalar(8, "BigUint64"),
    read: (at) => `view.getUint32(${at}, true) + view.getUint32(${at} + 4, true) * 2 ** 32`,
    write: (at, value) => `view.setBigUint64(${at}, BigInt(${value}), true)`,
  },
};

/** @type {(name: string) => string} */
const camelCase = (name) => name.toLowerCase().replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** @type {(comment: string) => string} */
const prose = (comment) =>
  comment
    .replace(/`TW_NO_ROW`/g, "-1")
    .replace(/`(?!tw_)([a-z]+_\w+)`/g, (_, field) => `\`${camelCase(field)}\``)
    .split(/(?<=\.) /)
    // Drop sentences that name C functions or constants, since JavaScript has none of them.
    .filter((sentence) => !/tw_|TW_/.test(sentence))
    .join(" ");

/** @type {(bytes: number, alignment: number) => number} */
const roundUp = (bytes, alignment) => Math.ceil(bytes / alignment) * alignment;

/** @type {(declaration: Declaration) => string} */
function declareEnum({ name, doc, variants }) {
  const words = variants.map((it) => ({ word: camelCase(it.name), value: it.value }));
  types[`Tw${name}`] = { ...scalar(4, "Int32"), js: name, read: (at) => `${name}s[view.getInt32(${at}, true)]` };
  return `/** @typedef {${words.map(({ word }) => `"${word}"`).join(" | ")}} ${name} ${prose(doc)} */
/** @type {Record<number, ${name}>} */
export const ${name}s = { ${words.map(({ word, value }) => `"${value}": "${word}"`).join(", ")} };`;
}

/** @type {(name: string, fields: Field[], isUnion: boolean) => Member[]} */
function layOut(name, fields, isUnion) {
  let [bytes, alignment] = [0, 1];
  const members = fields.map(({ name: field, typeName, doc }) => {
    const type = types[typeName];
    if (!type) throw new Error(`Tw${name}.${field}: \`${typeName}\` is not known to ${import.meta.filename}`);
    const offset = isUnion ? 0 : roundUp(bytes, type.alignment);
    [bytes, alignment] = [Math.max(bytes, offset + type.bytes), Math.max(alignment, type.alignment)];
    return { name: camelCase(field), doc: prose(doc), type, offset };
  });
  const size = { bytes: roundUp(bytes, alignment), alignment };
  // A union is read as its address, since only the struct that contains it knows which member is set.
  types[`Tw${name}`] = isUnion
    ? { ...size, js: "number", read: (at) => at }
    : {
        ...size,
        js: name,
        read: (at) => `${name}Layout.read(view, ${at})`,
        write: (at, value) => `${name}Layout.write(view, ${at}, ${value})`,
      };
  return members;
}

/** @type {(declaration: Declaration) => string} */
function declareStruct({ name, doc, fields }) {
  const members = layOut(name, fields, false);
  const reads = members.map((it) => `${it.name}: ${it.type.read(`at + ${it.offset}`)}`);
  const writes = members.map((it) => it.type.write?.(`at + ${it.offset}`, `value.${it.name}`));
  const writer = `
  /** @type {(view: DataView, at: number, value: ${name}) => void} */
  write: (view, at, value) => { ${writes.join("; ")}; },`;
  return `/**
 * ${prose(doc)}
 * @typedef {object} ${name}
${members.map((it) => ` * @property {${it.type.js}} ${it.name} ${it.doc}`).join("\n")}
 */
export const ${name}Layout = {
  bytes: ${types[`Tw${name}`].bytes},
  /** @type {(view: DataView, at: number) => ${name}} */
  read: (view, at) => ({ ${reads.join(", ")} }),${WRITTEN.includes(name) ? writer : ""}
};`;
}

/** @type {(declaration: Declaration) => string} */
function declareUnion({ name, doc, fields }) {
  const readers = layOut(name, fields, true).map(
    (it) => `  /** @type {(view: DataView, at: number) => ${it.type.js}} */
  ${it.name}: (view, at) => ${it.type.read("at")},`,
  );
  return `/** ${prose(doc)} */\nexport const ${name}Readers = {\n${readers.join("\n")}\n};`;
}

const [headerPath, outputPath] = process.argv.slice(2);
const { abiVersion, aliases, declarations } = readHeader(headerPath);
for (const { name, typeName } of aliases) types[name] = types[typeName];
const declarers = { enum: declareEnum, struct: declareStruct, union: declareUnion };
const items = declarations.map((it) => declarers[it.kind](it));
const version = `export const ABI_VERSION = ${abiVersion};`;
const notice = "// Generated from tickwright.h by tools/write-abi.js.";
writeFileSync(outputPath, [notice, version, ...items].join("\n\n") + "\n");
