import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["**/dist/", "target/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  // Functions given to page.evaluate run in the browser.
  { files: ["crates/reknock/tests/console/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
