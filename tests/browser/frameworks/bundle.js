import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { compileScript, parse } from "vue/compiler-sfc";

const vueFiles = {
  name: "vue",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.vue$/ }, async ({ path }) => {
      const { descriptor } = parse(await readFile(path, "utf8"));
      return { contents: compileScript(descriptor, { id: path, inlineTemplate: true }).content };
    }),
};

/**
 * Builds source as a site's bundler would. Imports start at `folder`, and `options` go to esbuild.
 * Frameworks come in their development builds, which warn.
 */
export async function bundle(source, folder, options) {
  const { outputFiles } = await build({
    stdin: { contents: source, loader: "jsx", resolveDir: folder },
    bundle: true,
    write: false,
    jsx: "automatic",
    plugins: [vueFiles],
    define: { __VUE_OPTIONS_API__: "true", __VUE_PROD_DEVTOOLS__: "false", __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false" },
    ...options,
  });
  return outputFiles[0].text;
}

/** Builds an application, and gives the script tag that runs it. Its packages are those of the browser tests, or of `folder`. */
export async function application(site, source, folder = fileURLToPath(new URL("..", import.meta.url))) {
  return `<script src="${site.serve(await bundle(source, folder), { "content-type": "text/javascript; charset=utf-8" })}" defer></script>`;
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
