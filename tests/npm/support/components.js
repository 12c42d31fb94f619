import assert from "node:assert/strict";
import { describe } from "node:test";
import { application } from "../../browser/frameworks/bundle.js";
import { SITEKEY } from "../../browser/support/index.js";
import { createProject } from "./install.js";

/** Runs `define` as a suite for the React and the Vue of each of `versions`, in a project that has copies of `folders`. */
export function forEachFramework(versions, folders, define) {
  for (const peers of versions) {
    const project = createProject(peers, ...folders);
    for (const framework of ["react", "vue"]) describe(`${framework} ${project.versionOf(framework)}`, () => define(framework, project));
  }
}

/** Renders on the server, where any warning fails the test. */
export async function renderQuietly(t, render) {
  const logs = ["warn", "error"].map((level) => t.mock.method(console, level, () => {}).mock);
  const html = await render();
  const calls = logs.flatMap((log) => log.calls.map((call) => call.arguments));
  for (const log of logs) log.restore();
  assert.deepEqual(calls, []);
  return html;
}

/**
 * Runs `define(open)` for each framework. `open(t, props, options)` visits the form of ../apps, which is rendered on
 * the server unless `isClientOnly`, and mounted at once unless `isMountedLater`. Other options go to `visit`.
 */
export function describeComponents({ server, site, visit }, versions, define) {
  forEachFramework(versions, ["tests/npm/apps"], async (framework, project) => {
    const { render } = await project.run(`export * from "./${framework}.js";`);
    const source = `import { mount } from "./${framework}.js";
      window.events = [];
      window.mount = (props) => mount(document.querySelector("main"), props, window);`;
    const script = await application(site, source, project.folder);

    define(async (t, ownProps, { isClientOnly, isMountedLater, ...options } = {}) => {
      const props = { endpoint: server.url, sitekey: SITEKEY, ...ownProps };
      const html = isClientOnly ? "" : await renderQuietly(t, () => render(props));
      const { page, widget } = await visit(t, html, { script, ...options });
      const mount = () => page.evaluate((props) => window.mount(props), props);
      if (!isMountedLater) await mount();
      return { page, widget, mount, events: () => page.evaluate(() => window.events) };
    });
  });
}
