// Paths are relative to the repository's root, where `web/check` runs ESLint.
import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  { ignores: ["target/", "client/js/types/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["web/**", "client/js/tools/**"], languageOptions: { globals: globals.node } },
  // What it has a page evaluate is written in it.
  { files: ["web/client.test.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["{host,tools}/src/**/*.js", "client/js/{src,example}/**/*.js", "web/pages/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...markupSinks.map((property) => ({ property, message: "Users' text must stay text." })),
      ],
    },
  },
  {
    files: ["tools/src/lab/page/*.js"],
    languageOptions: { sourceType: "script" },
    // The scripts share one scope, which tsc sees whole and ESLint a file at a time.
    rules: { "no-undef": "off" },
  },
];
