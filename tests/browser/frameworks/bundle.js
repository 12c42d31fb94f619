import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { compileScript, parse } from "vue/compiler-sfc";

const compilerOptions = { isCustomElement: (tag) => tag === "sudoku-captcha" };

const vueFiles = {
  name: "vue",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.vue$/ }, async ({ path }) => {
      const { descriptor } = parse(await readFile(path, "utf8"), { templateParseOptions: compilerOptions });
      return { contents: compileScript(descriptor, { id: path, inlineTemplate: true, templateOptions: { compilerOptions } }).content };
    }),
};

/**
 * Builds an application as a site's bundler would, and gives the script tag that runs it. Imports
 * start at the repository's root. Frameworks come in their development builds, which warn.
 */
export async function application(site, source) {
  const { outputFiles } = await build({
    stdin: { contents: source, loader: "jsx", resolveDir: fileURLToPath(new URL("../../..", import.meta.url)) },
    nodePaths: [fileURLToPath(new URL("../node_modules", import.meta.url))],
    bundle: true,
    write: false,
    jsx: "automatic",
    plugins: [vueFiles],
    define: { __VUE_OPTIONS_API__: "true", __VUE_PROD_DEVTOOLS__: "false", __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false" },
  });
  return `<script src="${site.serve(outputFiles[0].text, { "content-type": "text/javascript; charset=utf-8" })}" defer></script>`;
}

/** Source that mounts `jsx` in strict mode, which mounts and unmounts everything once more. */
export const inReact = (jsx) => `
  import { StrictMode } from "react";
  import { createRoot } from "react-dom/client";
  const root = createRoot(document.querySelector("main"));
  root.render(<StrictMode>${jsx}</StrictMode>);
  window.unmount = () => root.unmount();`;

export const inVue = (component) => `
  import { createApp, h } from "vue";
  const app = createApp({ render: () => ${component} });
  app.mount("main");
  window.unmount = () => app.unmount();`;
