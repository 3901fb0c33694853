// Writes the enums of tickwright.h as C#. The result is checked in, because Unity compiles the package from source.
//
//     node client/dotnet/generate.mjs             writes unity/Runtime/Enums.cs
//     node client/dotnet/generate.mjs --verify    writes nothing, and fails if that file is stale
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { argv, exit, stderr } from "node:process";
import { URL } from "node:url";
import { readHeader } from "../js/tools/read-header.js";

const HEADER = new URL("../ffi/include/tickwright.h", import.meta.url);
const OUTPUT = new URL("unity/Runtime/Enums.cs", import.meta.url);
const LINE_COLUMNS_MAX = 120;

/** The C names of these enums would collide with types of Unity, Godot or .NET. */
const RENAMED = { Control: "Controls", Error: "Failure", State: "ConnectionState" };
const FLAGS = ["Control"];
const INTERNAL = ["TargetKind"];

/** What a C# programmer uses in place of a name in the header's comments. Enums and fields need no entry. */
const COUNTERPARTS = {
  data: "GameEvent",
  tw_json: "Subject.Json",
  tw_name: "Subject.Name",
  tw_number: "Subject.Number",
  tw_refusal_text: "ToText",
  tw_send: "Connection.Send",
  tw_text: "Subject.Text",
};

const pascalCase = (name) => name.toLowerCase().replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase());
const enumName = (name) => RENAMED[name] ?? name;

/** Maps each C name that a comment may mention to its name in C#. */
function mapNames(declarations) {
  const names = new Map();
  for (const { kind, name, variants, fields } of declarations) {
    if (kind === "enum") names.set(`Tw${name}`, enumName(name));
    for (const variant of variants) names.set(variant.constant, `${enumName(name)}.${pascalCase(variant.name)}`);
    for (const field of fields) names.set(field.name, pascalCase(field.name));
  }
  return new Map([...names, ...Object.entries(COUNTERPARTS)]);
}

/** Turns a comment of the header into XML text that uses C# names. */
function translate(doc, names) {
  const escaped = doc.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return escaped.replace(/`(.+?)`/g, (_, code) => {
    if (!names.has(code) && /^(tw_|TW_|Tw[A-Z])/.test(code)) {
      throw new Error(`a comment mentions \`${code}\`: add its C# name to COUNTERPARTS in client/dotnet/generate.mjs`);
    }
    return `<c>${names.get(code) ?? code}</c>`;
  });
}

/** Returns the lines of a doc comment, wrapped if it is too long for one. */
function summary(text, indent) {
  if (text === "") return [];
  const prefix = `${indent}/// `;
  const oneLine = `${prefix}<summary>${text}</summary>`;
  if (oneLine.length <= LINE_COLUMNS_MAX) return [oneLine];
  const lines = text.match(new RegExp(`\\S.{0,${LINE_COLUMNS_MAX - prefix.length - 1}}(?= |$)|\\S+`, "g"));
  return ["<summary>", ...lines, "</summary>"].map((line) => prefix + line);
}

function declareEnum({ name, doc, variants }, names) {
  const members = variants.flatMap((variant) => [
    ...summary(translate(variant.doc, names), "        "),
    `        ${pascalCase(variant.name)} = ${variant.value},`,
  ]);
  return [
    ...summary(translate(doc, names), "    "),
    ...(FLAGS.includes(name) ? ["    [System.Flags]"] : []),
    `    ${INTERNAL.includes(name) ? "internal" : "public"} enum ${enumName(name)}`,
    "    {",
    ...members,
    "    }",
  ].join("\n");
}

const { declarations } = readHeader(HEADER);
const names = mapNames(declarations);
const enums = declarations.filter((it) => it.kind === "enum").map((it) => declareEnum(it, names));
const source = `// Generated from tickwright.h by client/dotnet/generate.mjs. Edit client/ffi/src instead.

#pragma warning disable CS1591 // The header has no comment where the name is enough.

namespace Tickwright
{
${enums.join("\n\n")}
}
`;

const options = argv.slice(2).join(" ");
if (options === "") {
  writeFileSync(OUTPUT, source);
} else if (options !== "--verify") {
  stderr.write("usage: node client/dotnet/generate.mjs [--verify]\n");
  exit(2);
} else if (!existsSync(OUTPUT) || readFileSync(OUTPUT, "utf8") !== source) {
  stderr.write("client/dotnet/unity/Runtime/Enums.cs is stale. Run: node client/dotnet/generate.mjs\n");
  exit(1);
}
