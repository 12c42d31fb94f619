// examples/react and examples/vue, from the server's markup to a back end that calls verify().

import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";
import { application, bundle } from "../browser/frameworks/bundle.js";
import { FIELD, SECRET, SITEKEY, setUp, solve, valueOf } from "../browser/support/index.js";
import { forEachFramework, renderQuietly } from "./support/components.js";
import { PEERS, createProject } from "./support/install.js";
import { warnings } from "./support/page.js";

// The starter config has `remember`, with which a widget passes again by itself after a reset.
const { server, site, visit } = await setUp({ site: { remember: 600 }, limits: { base_work: 0.001 } });
const { verify } = await createProject().run('export * from "sudoku-captcha/server";');

const accepted = [];
site.route("/sign-up", async (request, response) => {
  const fields = await new Response(Readable.toWeb(request), { headers: request.headers }).formData();
  const { success } = await verify({ endpoint: server.url, secret: SECRET, response: fields.get(FIELD), hostname: "localhost", action: "signup" });
  if (success) accepted.push(fields.get(FIELD));
  response.writeHead(success ? 200 : 403).end();
});

const PROPS = JSON.stringify({ endpoint: server.url, sitekey: SITEKEY });
const SOURCES = {
  react: {
    app: `import { SignUp } from "./SignUp.tsx"; const app = <SignUp {...${PROPS}} />;`,
    server: 'import { renderToString } from "react-dom/server"; export const render = () => renderToString(app);',
    client: 'import { hydrateRoot } from "react-dom/client"; hydrateRoot(document.querySelector("main"), app);',
  },
  vue: {
    app: `import { createSSRApp } from "vue"; import SignUp from "./SignUp.vue"; const app = createSSRApp(SignUp, ${PROPS});`,
    server: 'import { renderToString } from "vue/server-renderer"; export const render = () => renderToString(app);',
    client: 'app.mount("main");',
  },
};

forEachFramework(Object.values(PEERS), ["examples/react", "examples/vue"], (framework, project) => {
  const sources = SOURCES[framework];

  test("the example signs up twice, with a new id each time, and keeps its message", async (t) => {
    const { render } = await project.run(await bundle(sources.app + sources.server, project.folder, { format: "esm", packages: "external" }));
    const script = await application(site, sources.app + sources.client, project.folder);
    // /status never answers, so that only the example can reset the widget.
    const before = (page) => page.route("**/status", () => {});
    const { page, widget } = await visit(t, await renderQuietly(t, render), { script, before });
    await solve(widget);
    for (const email of ["ada@shop.test", "bob@shop.test"]) {
      const id = await valueOf(widget);
      await page.getByLabel("Email").fill(email);
      await page.getByRole("button", { name: "Sign up" }).click();
      await page.waitForFunction((spent) => ![spent, ""].includes(document.querySelector("sudoku-captcha").value), id);
      assert.equal(accepted.at(-1), id);
      assert.equal(await page.locator("form > [role=status]").innerText(), "Welcome!");
    }
    assert.deepEqual(warnings(page), []);
  });
});
