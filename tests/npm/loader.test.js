import assert from "node:assert/strict";
import { test } from "node:test";
import { bundle } from "../browser/frameworks/bundle.js";
import { form, pauseClock, setUp, solve } from "../browser/support/index.js";
import { mountUnderSubPath } from "../browser/support/pages.js";
import { createProject } from "./support/install.js";
import { blockScript, holdScript, scriptsOfWidget } from "./support/page.js";

const { server, site, visit, newPage } = await setUp();
const project = createProject();

/** `load()` gives whether the element is defined afterwards, or else the error's code and message. */
const code = await bundle(
  `import { loadWidget } from "sudoku-captcha";
  window.load = (...args) => loadWidget(...args).then(() => !!customElements.get("sudoku-captcha"), (error) => error.code + ": " + error.message);`,
  project.folder,
);
const APP = site.serve(code, { "content-type": "text/javascript" });
const LOADER = `<script src="${APP}"></script>`;
const PAGE_TAG = `<script src="${server.url}/widget.js" async></script>`;

const open = (t, options) => visit(t, form(), { script: LOADER, ...options });
const load = (page, endpoint = server.url, options) => page.evaluate(([...args]) => window.load(...args), [endpoint, options]);
const withPolicy = (policy) => ({ headers: { "content-security-policy": policy } });

test("on a server it does nothing", async () => {
  const { loadWidget } = await project.run('export * from "sudoku-captcha";');
  assert.equal(await loadWidget(server.url), undefined);
});

test("many calls add one script, and the element that was already there works", async (t) => {
  const { page, widget } = await open(t);
  assert.deepEqual(await page.evaluate((url) => Promise.all([url, url, `${url}/`].map((each) => window.load(each))), server.url), [true, true, true]);
  assert.equal(await load(page), true);
  assert.equal(await scriptsOfWidget(page).count(), 1);
  assert.equal((await server.verify(await solve(widget))).success, true);
});

const subPath = mountUnderSubPath(site, server);
for (const endpoint of [subPath, `${subPath}/`, "/tools/captcha"]) {
  test(`the endpoint may be ${endpoint.replace(site.url, "http://host")}`, async (t) => {
    const { page, widget } = await open(t);
    assert.equal(await load(page, endpoint), true);
    assert.equal(await scriptsOfWidget(page).getAttribute("src"), `${subPath}/widget.js`);
    assert.equal((await server.verify(await solve(widget))).success, true);
  });
}

test("it refuses an endpoint that is missing or no web address", async (t) => {
  const { page } = await open(t);
  for (const endpoint of [null, "", "data:text/javascript,", "localhost:8080", "http://"]) assert.match(await load(page, endpoint), /^load-failed: /);
  assert.equal(await scriptsOfWidget(page).count(), 0);
});

test("it waits for the page's own script tag", async (t) => {
  const page = await newPage(t);
  const release = await holdScript(page);
  await page.goto(site.serve(PAGE_TAG + LOADER), { waitUntil: "domcontentloaded" });
  const loading = await page.evaluateHandle((url) => [window.load(url)], server.url);
  release();
  assert.equal(await loading.evaluate(([promise]) => promise), true);
  assert.equal(await scriptsOfWidget(page).count(), 1);
});

const CALLS = { "before the page has loaded": `<script>window.early = load("${server.url}")</script>`, "after the page has loaded": "" };
for (const [when, call] of Object.entries(CALLS)) {
  test(`it replaces a page's tag that has failed, when called ${when}`, async (t) => {
    const before = (page) => page.route("**/widget.js", (route) => route.abort(), { times: 1 });
    const { page } = await open(t, { script: PAGE_TAG.replace("async", "") + LOADER + call, before });
    assert.equal(await page.evaluate((url) => window.early ?? window.load(url), server.url), true);
  });
}

test("a failed load can be retried", async (t) => {
  const { page, widget } = await open(t);
  const unblock = await blockScript(page);
  assert.match(await load(page), /^load-failed: .*widget\.js failed/);
  await unblock();
  assert.equal(await load(page), true);
  assert.equal((await server.verify(await solve(widget))).success, true);
});

test("a request that hangs is given up, and a retry gets past it", async (t) => {
  const { page } = await open(t, { before: pauseClock });
  await holdScript(page);
  const loading = await page.evaluateHandle((url) => [window.load(url)], server.url);
  await page.clock.runFor(15_000);
  assert.match(await loading.evaluate(([promise]) => promise), /^load-failed: .*did not arrive/);
  assert.equal(await load(page), true);
});

test("a script that does not define the element is a failure", async (t) => {
  const { page } = await open(t);
  assert.match(await load(page, site.serve("", { "content-type": "text/javascript" })), /^load-failed: .*is not the widget's script/);
});

test("under a policy with a nonce, it takes the given one or else the page's", async (t) => {
  const { page } = await open(t, { script: LOADER.replace("src", 'nonce="abc" src'), ...withPolicy("script-src 'nonce-abc'") });
  assert.match(await load(page, server.url, { nonce: "wrong" }), /^load-failed: .*script-src/);
  assert.equal(await load(page, server.url, { nonce: "abc" }), true);
  await page.reload();
  assert.equal(await load(page), true);
});

const TRUSTED_TYPES = "require-trusted-types-for 'script'; trusted-types";

test("it works with Trusted Types, also on a retry", async (t) => {
  const { page, widget } = await open(t, withPolicy(`${TRUSTED_TYPES} sudoku-captcha`));
  assert.match(await load(page, "/nothing-here"), /^load-failed: /);
  assert.equal(await load(page), true);
  assert.equal((await server.verify(await solve(widget))).success, true);
});

test("where its Trusted Types policy is not allowed, it needs the page's default policy", async (t) => {
  const { page } = await open(t, withPolicy(`${TRUSTED_TYPES} default`));
  assert.match(await load(page), /^load-failed: .*TrustedScriptURL/);
  await page.evaluate(() => void window.trustedTypes.createPolicy("default", { createScriptURL: (url) => url }));
  assert.equal(await load(page), true);
});
