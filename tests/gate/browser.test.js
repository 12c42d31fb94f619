// A visitor in Chromium, behind each proxy.
import assert from "node:assert/strict";
import { CALM, setUp } from "../browser/support/index.js";
import { setUpProxies } from "./support/each-proxy.js";

const [{ site, newPage }, { application, scenario }] = await Promise.all([setUp(), setUpProxies()]);
const open = (t) => newPage(t, { ...CALM, ignoreHTTPSErrors: true });
const arrivals = () => application.take().map(({ method, url, body }) => `${method} ${url} ${body}`.trim());

async function browse(page, url) {
  await page.goto(url, { waitUntil: "commit" });
  await page.locator("#app").waitFor();
}

scenario("tabs that open together earn one pass, and each ends at its own URL and no other", {}, async ({ url }, t) => {
  const first = await open(t);
  const tabs = [first, await first.context().newPage(), await first.context().newPage()];
  const paths = ["/wiki/A%20b?q=1+2", "/?redir=javascript:alert(1)", "/?next=//evil.example&redirect=https://evil.example"];
  const mounted = [];
  first.context().on("response", (reply) => reply.url().includes("/.captcha/") && mounted.push([reply.url().split("/").at(-1), reply.status()]));
  await Promise.all(tabs.map((tab, index) => browse(tab, `${url}${paths[index]}#part`)));
  assert.deepEqual(tabs.map((tab) => tab.url()), paths.map((path) => `${url}${path}#part`));
  assert.deepEqual(arrivals().sort(), paths.map((path) => `GET ${path}`).sort());
  assert.deepEqual([mounted.filter(([name]) => name === "answer").length, mounted.filter(([, status]) => status === 404)], [1, []]);
});

scenario("a long form is sent whole after the pass has run out, and the next page earns a new one", { gate: "requests = 1" }, async ({ url }, t) => {
  const page = await open(t);
  await browse(page, url);
  const text = "word".repeat(500_000);
  await page.locator("[name=text]").evaluate((input, text) => (input.value = text), text);
  await Promise.all([page.waitForURL("**/comments"), page.click("button")]);
  assert.ok(arrivals().join() === `GET /,POST /comments text=${text}`);

  assert.equal((await page.goto(`${url}/next`, { waitUntil: "commit" })).status(), 401);
  await page.locator("#app").waitFor();
});

/** A page on another site that posts to the application, as a single sign-on does. */
async function signOn(page, url) {
  await page.goto(site.serve(`<form method="post" action="${url}/callback"><button name="assertion" value="signed">Go on</button></form>`).replace("localhost", "login.test"));
  await Promise.all([page.waitForURL(`${url}/callback`), page.click("button")]);
}

scenario("a cross-site POST carries the pass", {}, async ({ url }, t) => {
  const page = await open(t);
  await browse(page, url);
  // For two minutes Chromium would also send a cookie that does not say this.
  assert.deepEqual((await page.context().cookies()).map(({ sameSite }) => sameSite), ["None"]);
  await signOn(page, url);
  assert.deepEqual(arrivals(), ["GET /", "POST /callback assertion=signed"]);
});

scenario("a POST without a pass stays a POST, and a reload sends it with its data", {}, async ({ url }, t) => {
  const page = await open(t);
  await signOn(page, url);
  await page.locator("#message", { hasText: "Verified" }).waitFor();
  await page.reload();
  assert.deepEqual(arrivals(), ["POST /callback assertion=signed"]);
});
