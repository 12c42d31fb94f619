// examples/react and examples/vue, from the server's markup to a back end that calls verify().

import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";
import { application, bundle } from "../browser/frameworks/bundle.js";
import { FIELD, SECRET, SITEKEY, setUp, solve, stateOf, waitForState } from "../browser/support/index.js";
import { forEachFramework, renderQuietly } from "./support/components.js";
import { PEERS, createProject } from "./support/install.js";
import { mailboxConfig } from "./support/mailboxes.js";
import { warnings } from "./support/page.js";

// The starter config has `remember`, with which a second sign-up takes no puzzle.
const mailboxes = mailboxConfig();
const { server, site, visit } = await setUp({
  site: { ...mailboxes.site, remember: 600 },
  limits: { ...mailboxes.limits, base_work: 0.001, allow: "127.0.0.0/8" },
});
const { verify } = await createProject().run('export * from "sudoku-captcha/server";');

/** For each request, its address and how the visitor passed. */
const received = [];
/** The back end replies when this has settled. */
let replyGate;
site.route("/sign-up", async (request, response) => {
  const fields = await new Response(Readable.toWeb(request), { headers: request.headers }).formData();
  const email = fields.get("email");
  const { success, method, code } = await verify({ endpoint: server.url, secret: SECRET, response: fields.get(FIELD), email, hostname: "localhost", action: "signup" });
  received.push([email, method]);
  await replyGate;
  response.writeHead(success ? 200 : 403).end(code);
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

  test("the example signs up twice with one puzzle, sends each form once, and asks for nothing unbidden", async (t) => {
    const { render } = await project.run(await bundle(sources.app + sources.server, project.folder, { format: "esm", packages: "external" }));
    const script = await application(site, sources.app + sources.client, project.folder);
    // /status never answers, so that only the example can reset the widget.
    const before = (page) => page.route("**/status", () => {});
    const { page, widget } = await visit(t, await renderQuietly(t, render), { script, before });
    let challenges = 0;
    page.on("request", (request) => request.url().endsWith("/challenge") && challenges++);
    received.length = 0;
    await solve(widget);
    for (const email of ["ada@shop.test", "bob@shop.test"]) {
      let reply;
      replyGate = new Promise((resolve) => (reply = resolve));
      const button = page.getByRole("button", { name: "Sign up" });
      await page.getByLabel("Email").fill(email);
      await Promise.all([page.waitForRequest("**/sign-up"), button.dblclick()]);
      reply();
      await waitForState(widget, "idle");
      assert.equal(await page.locator("form > [role=status]").innerText(), "Welcome!");
    }
    await page.reload();
    await page.getByLabel("Email").fill("eve@shop.test");
    assert.deepEqual(received, [["ada@shop.test", "puzzle"], ["bob@shop.test", "remembered"]]);
    assert.deepEqual([challenges, await stateOf(widget)], [2, "idle"]);
    assert.deepEqual(warnings(page), []);
  });

  test("the example says why an address is refused", async (t) => {
    const { render } = await project.run(await bundle(sources.app + sources.server, project.folder, { format: "esm", packages: "external" }));
    const script = await application(site, sources.app + sources.client, project.folder);
    const { page, widget } = await visit(t, await renderQuietly(t, render), { script });
    await solve(widget);
    for (const [email, message] of [["cy@shop.test", "Welcome!"], ["cy+1@shop.test", "try again tomorrow"], ["cy@spam.test", "use another"]]) {
      await page.getByLabel("Email").fill(email);
      await page.getByRole("button", { name: "Sign up" }).click();
      await page.locator("form > [role=status]", { hasText: message }).waitFor();
      await waitForState(widget, "idle");
    }
  });
});
