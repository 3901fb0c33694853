// Parses tickwright.h, as cbindgen formats it, for the generators of the JavaScript and C# bindings.
import { readFileSync } from "node:fs";

/**
 * @typedef {object} Variant A constant of an enum.
 * @property {string} constant Its name in C, such as `TW_PHASE_WIND_UP`.
 * @property {string} name The same without the enum's prefix, such as `WIND_UP`.
 * @property {number} value
 * @property {string} doc
 */
/** @typedef {{ name: string, typeName: string, doc: string }} Field A field of a struct or a union. */
/**
 * @typedef {object} Declaration
 * @property {"enum" | "struct" | "union"} kind
 * @property {string} name Without the prefix `Tw`.
 * @property {string} doc
 * @property {Variant[]} variants Empty, except for an enum.
 * @property {Field[]} fields Empty for an enum.
 */

/**
 * Joins the lines of a comment into one line, without the slashes.
 * @param {string} comment
 */
const readDoc = (comment) => comment.replace(/^ *\/\//gm, "").replace(/\s+/g, " ").trim();

/** @type {(enumName: string, body: string) => Variant[]} */
function readVariants(enumName, body) {
  const prefixLength = `Tw${enumName}`.replace(/\B[A-Z]/g, "_$&").length + 1;
  let value = -1;
  return [...body.matchAll(/((?:^ *\/\/.*\n)*)^ +(TW_\w+)(?: = (.*))?,$/gm)].map(([, comment, constant, written]) => {
    value = written === undefined ? value + 1 : Number(written);
    if (!Number.isInteger(value)) throw new Error(`${constant}: \`${written}\` is not a plain number`);
    return { constant, name: constant.slice(prefixLength), value, doc: readDoc(comment) };
  });
}

/** @type {(body: string) => Field[]} */
function readFields(body) {
  const fields = [...body.matchAll(/((?: *\/\/.*\n)*) +(.*?) ?(\w+);\n/g)];
  return fields.map(([, comment, typeName, name]) => ({ name, typeName, doc: readDoc(comment) }));
}

/**
 * Returns the header's ABI version, its type aliases, and its enums, structs and unions in their order.
 * @param {string | URL} path
 * @returns {{ abiVersion: number, aliases: { name: string, typeName: string }[], declarations: Declaration[] }}
 */
export function readHeader(path) {
  const header = readFileSync(path, "utf8");
  const aliases = [...header.matchAll(/^typedef (\w+) (\w+);/gm)];
  const typedefs = [...header.matchAll(/((?:^\/\/.*\n)*)^typedef (enum|struct|union) \{\n([^]*?)^\} Tw(\w+);/gm)];
  return {
    abiVersion: Number(header.match(/#define TW_ABI_VERSION (\d+)/)[1]),
    aliases: aliases.map(([, typeName, name]) => ({ name, typeName })),
    declarations: typedefs.map(([, comment, kind, body, name]) => ({
      kind,
      name,
      doc: readDoc(comment),
      variants: kind === "enum" ? readVariants(name, body) : [],
      fields: kind === "enum" ? [] : readFields(body),
    })),
  };
}
