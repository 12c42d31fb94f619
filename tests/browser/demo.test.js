import assert from "node:assert/strict";
import { exec } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import { SECRET, SITEKEY, form, part, pauseClock, setUp, solve, start } from "./support/index.js";
import { SCREENS, assertPageIsClean, mountUnderSubPath } from "./support/pages.js";

const { server, site, newPage, visit } = await setUp({ demo: true });
const mounted = mountUnderSubPath(site, server);

const button = (page, name) => page.getByRole("button", { name, exact: true });
const snippet = (page, name) => page.locator(`#${name}-snippet`).textContent();

async function open(t, query = "", { url = server.url, ...options } = {}) {
  const page = await newPage(t, options);
  await page.goto(`${url}/${query}`);
  return { page, widget: page.locator("sudoku-captcha") };
}

/** Sends a form, and returns the reply of /verify that the next page shows. */
async function send(page, name) {
  await Promise.all([page.waitForEvent("load"), button(page, name).click()]);
  return JSON.parse(await page.locator("#reply").textContent());
}

test("a visitor signs up once, and the same id is then refused, under a sub-path", async (t) => {
  const { page, widget } = await open(t, "", { url: mounted });
  await page.getByLabel("Off").check();
  await page.getByLabel("Name").fill('<img src="x"> {{id}}');
  await solve(widget);

  const first = await send(page, "Sign up");
  assert.deepEqual([first.success, first.hostname, first.action], [true, "localhost", "signup"]);
  assert.equal(await page.locator("h1").textContent(), 'Welcome, <img src="x"> {{id}}');
  assert.deepEqual(await send(page, "Submit the same id again"), { success: false, "error-codes": ["timeout-or-duplicate"] });

  await page.getByRole("link", { name: "Back to the form" }).click();
  await part(widget, "start").waitFor();
  assert.ok(await page.getByLabel("Off").isChecked());
  await page.getByRole("link", { name: "Play sudoku" }).click();
  await page.getByRole("grid").waitFor();
  await page.getByRole("link", { name: "CAPTCHA demo" }).click();
  await page.waitForURL(`${mounted}/demo`);
  await assertPageIsClean(page);
});

for (const [label, puzzle, symbols, cells] of [["6×6", "sudoku6", "letters", 8], ["Match", "match", "icons", 12]]) {
  test(`${puzzle} with ${symbols} can be tried, and its config is shown`, async (t) => {
    const { page, widget } = await open(t);
    for (const choice of [label, symbols, "Off"]) await page.getByRole("radio", { name: choice }).check();
    assert.equal(await snippet(page, "config"), `puzzle = "${puzzle}"\nsymbols = ["${symbols}"]\ndistortion = "off"`);
    await start(widget);
    assert.equal(await widget.locator("[data-cell]").count(), cells);
    await solve(widget);
    assert.equal((await send(page, "Sign up")).success, true);
  });
}

test("theme and language reach the widget and its snippet", async (t) => {
  const { page, widget } = await open(t);
  const files = readdirSync(new URL("../../static/lang", import.meta.url)).map((name) => name.replace(".json", ""));
  assert.deepEqual((await page.locator("[name=lang] option").evaluateAll((all) => all.map(({ value }) => value))).sort(), files.sort());

  await page.getByLabel("Theme").selectOption("dark");
  await page.getByLabel("Language").selectOption({ label: "Deutsch" });
  await widget.locator('[part="card"][lang="de"]').waitFor();
  assert.equal(await widget.getAttribute("theme"), "dark");
  assert.match(await snippet(page, "html"), / theme="dark" lang="de">/);
  await assertPageIsClean(page);
});

test("the snippets work as they are copied", async (t) => {
  const { page } = await open(t, "", { url: mounted, permissions: ["clipboard-read", "clipboard-write"] });
  await pauseClock(page);
  await button(page, "Copy the HTML").click();
  await page.locator(".copy", { hasText: "Copied" }).waitFor();
  await page.clock.fastForward(2000);
  assert.equal(await page.locator(".copy", { hasText: "Copied" }).count(), 0);
  const html = await page.evaluate(() => navigator.clipboard.readText());
  assert.ok(html.includes(`${mounted}/widget.js`) && html.includes(SITEKEY));

  const { widget } = await visit(t, form(html), { script: "" });
  const env = { PATH: process.env.PATH, SECRET, ID: await solve(widget) };
  const { stdout } = await promisify(exec)(await snippet(page, "verify"), { env });
  assert.equal(JSON.parse(stdout).success, true);
});

test("options that the page does not offer are ignored", async (t) => {
  const { page, widget } = await open(t, '?puzzle=chess&symbols=shapes&lang="><b>&theme=pink');
  assert.equal(await widget.getAttribute("sitekey"), "demo.sudoku.shapes.normal");
  assert.doesNotMatch(await snippet(page, "html"), /lang|theme/);
});

for (const screen of SCREENS) {
  test(`the pages are accessible and fit: ${screen.colorScheme}, ${screen.viewport.width} px`, async (t) => {
    const { page, widget } = await open(t, "?distortion=off", screen);
    await start(widget);
    await assertPageIsClean(page);
    await solve(widget);
    for (const name of ["Sign up", "Submit the same id again"]) {
      await send(page, name);
      await assertPageIsClean(page);
    }
  });
}
