// Paths start at the repository's root, where `npm run lint` runs ESLint.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "**/.venv/", "static/dist/", "npm/cjs/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
  },
  { files: ["static/**", "npm/**"], languageOptions: { ecmaVersion: 2022 } },
  // Tests run in Node, but also contain functions that run in the page.
  { ignores: ["static/**", "npm/**"], languageOptions: { globals: globals.node } },
  { files: ["static/build.js"], languageOptions: { globals: globals.node } },
];
