import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { Readable } from "node:stream";
import { test } from "node:test";
import { application, inReact, inVue } from "./frameworks/bundle.js";
import { FIELD, SITEKEY, setUp, solve, waitForState } from "./support/index.js";

const { server, site, visit } = await setUp();

const accepted = [];
site.route("/sign-up", async (request, response) => {
  const fields = await new Response(Readable.toWeb(request), { headers: request.headers }).formData();
  const { success } = await server.verify(fields.get(FIELD));
  if (success) accepted.push(fields.get(FIELD));
  response.writeHead(success ? 200 : 403).end();
});

const EXAMPLES = {
  React: `import { SignUp } from "./examples/react/SignUp.tsx"; ${inReact(`<SignUp sitekey="${SITEKEY}" />`)}`,
  Vue: `import SignUp from "./examples/vue/SignUp.vue"; ${inVue(`h(SignUp, { sitekey: "${SITEKEY}" })`)}`,
};

test("the TypeScript declarations fit the element, the React example and types.tsx", () => {
  const tsc = spawnSync("node_modules/.bin/tsc", ["--project", "frameworks"], { cwd: new URL(".", import.meta.url), encoding: "utf8" });
  assert.equal(tsc.status, 0, tsc.error ?? tsc.stdout + tsc.stderr);
});

async function signUp(page, widget) {
  const send = page.getByRole("button", { name: "Sign up" });
  await page.getByLabel("Email").fill("ada@shop.test");
  assert.ok(await send.isDisabled(), "the framework has no id yet");
  const id = await solve(widget);
  await send.click();
  await waitForState(widget, "idle");
  await page.getByText("Welcome!").waitFor();
  assert.equal(accepted.at(-1), id);
}

for (const [framework, source] of Object.entries(EXAMPLES)) {
  const app = application(site, source);

  test(`the ${framework} example gets the id, sends it, and resets the widget for the next time`, async (t) => {
    const { page, widget } = await visit(t, "", { head: await app });
    await signUp(page, widget);
    await signUp(page, widget);
    assert.deepEqual(page.logs.filter((line) => !line.includes("DevTools")), []);
  });

  test(`the ${framework} example works when the widget's script comes after it`, async (t) => {
    const { page, widget } = await visit(t, "", { script: await app });
    await widget.waitFor({ state: "attached" });
    await page.addScriptTag({ url: `${server.url}/widget.js` });
    await signUp(page, widget);
  });
}
