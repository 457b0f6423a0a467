import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", ".deps/"] },
  js.configs.recommended,
  { files: ["**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    // These are joined into one script and share their top-level names, which the type checker resolves.
    files: ["reports/web/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
