// The console on small and large screens, under axe, and by keyboard.
import assert from "node:assert/strict";
import { test } from "node:test";
import { FORUM, TOKEN, chooseSite, loaded, lookUp, openConsole, showScreen, startConsole } from "./support/console.js";
import { setUp } from "./support/index.js";
import { SCREENS, assertPageIsClean } from "./support/pages.js";
import { client } from "./support/traffic.js";

const { newPage } = await setUp();

const LONG_NAME = `${"w".repeat(63)}.example.com`;

/** A server whose console has something in every part, with the longest texts that it can have. */
async function startBusyConsole(t) {
  const server = await startConsole(t, { test_keys: true, moreSites: [{ ...FORUM, hostnames: [LONG_NAME] }], rules: [{ name: "W".repeat(64), then: "flag" }] });
  for (let n = 0; n < 7; n++) await client(server, `2001:dddd:ddd${n}::1`).challenge({ action: "W".repeat(32) });
  await client(server, "192.0.2.1", { origin: `https://${LONG_NAME}` }).challenge();
  server.failToReload();
  await server.block("2001:dddd:ddd0::/48", 600);
  return server;
}

const [PHONE, DESKTOP] = SCREENS;

/** Shows each screen of all sites, with everything unfolded. */
async function onEachScreen(page, check) {
  await loaded(page);
  for (const name of ["Visitors", "Networks", "Figures", "Sites", "Changes", "Overview"]) {
    await (name === "Visitors" ? lookUp(page, "2001:dddd:ddd0::1") : showScreen(page, name));
    await page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
    await check(name);
  }
}

const checkDashboard = (page) => onEachScreen(page, () => assertPageIsClean(page));

test("on a light phone, the sign-in form, the dashboard and the block dialog pass axe and fit", async (t) => {
  const page = await newPage(t, PHONE);
  await page.goto(`${(await startBusyConsole(t)).url}/console`);
  await page.getByLabel("Token", { exact: true }).fill(TOKEN);
  await assertPageIsClean(page);
  await page.keyboard.press("Enter");
  await checkDashboard(page);
  await showScreen(page, "Networks");
  await page.getByRole("button", { name: "Block a network…" }).click();
  await assertPageIsClean(page);
});

test("on a dark desktop, the dashboard, a new site and the list of sites pass axe and fit", async (t) => {
  const page = await newPage(t, DESKTOP);
  await page.goto(`${(await startBusyConsole(t)).url}/console#token=${TOKEN}`);
  await checkDashboard(page);
  await chooseSite(page, FORUM.key);
  await page.getByText("no traffic yet").waitFor();
  await assertPageIsClean(page);
  await showScreen(page, "Settings");
  await assertPageIsClean(page);
  await page.locator("#site").click();
  await assertPageIsClean(page);
});

test("from 320 to 1400 px nothing sticks out, and in forced colours the chart and icons take the text's colour", async (t) => {
  const page = await openConsole(await newPage(t), (await startBusyConsole(t)).url);
  await onEachScreen(page, async (name) => {
    for (const width of [320, 375, 480, 680, 800, 1000, 1400]) {
      await page.setViewportSize({ width, height: 800 });
      const overflowing = await page.locator("html, .card, .notice").evaluateAll((all) =>
        all.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.textContent.slice(0, 30)));
      assert.deepEqual(overflowing, [], `${name} at ${width} px`);
    }
  });

  await page.emulateMedia({ forcedColors: "active", colorScheme: "dark" });
  const stylesOf = (selector, property) => page.locator(selector).evaluateAll((all, name) => all.map((each) => getComputedStyle(each)[name]), property);
  const colours = [...await stylesOf(".lane rect:not(.zero), .bar rect, .axis text", "fill"), ...await stylesOf(".icon path", "stroke")];
  assert.deepEqual([...new Set(colours)], await stylesOf("body", "color"));
});

test("the keyboard alone chooses a view, blocks a network and undoes that", async (t) => {
  const server = await startBusyConsole(t);
  const page = await openConsole(await newPage(t), server.url);
  const focused = () => page.evaluate(() => {
    const { ariaLabel, labels, innerText } = document.activeElement;
    return ariaLabel ?? labels?.[0]?.innerText ?? innerText;
  });
  async function tabTo(name, key = "Tab") {
    for (let presses = 0; presses < 40; presses++) {
      await page.keyboard.press(key);
      if ((await focused()).startsWith(name)) return assert.equal(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle), "solid");
    }
    assert.fail(`Tab does not reach "${name}"`);
  }

  await tabTo("All sites");
  await page.keyboard.press("Enter");
  await page.keyboard.type("shop");
  await page.keyboard.press("Enter");
  assert.equal(await focused(), "localhost");
  await tabTo("Hour");
  await page.keyboard.press("ArrowRight");
  await page.getByText("The last day, by the hour").waitFor();
  await tabTo("Networks", "Shift+Tab");
  await page.keyboard.press("Enter");
  assert.equal(await focused(), "Who is asking?");
  await loaded(page);

  assert.equal(await page.locator("#networks tbody tr:visible").count(), 6);
  await tabTo("Show 8");
  await page.keyboard.press("Space");
  assert.equal(await page.locator("#networks tbody tr:visible").count(), 8);
  await tabTo("Block 192.0.2.0/24", "Shift+Tab");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Unblock 192.0.2.0/24" }).waitFor();
  assert.equal(await focused(), "Unblock 192.0.2.0/24");

  await tabTo("Undo: 192.0.2.0/24", "Shift+Tab");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Block 192.0.2.0/24", exact: true }).waitFor();
  assert.equal(await focused(), "Who is asking?");
});

test("Back and Forward move between screens and sites, a reload keeps the place, and a stale link still leads somewhere", async (t) => {
  const server = await startConsole(t, { moreSites: [FORUM] });
  const page = await openConsole(await newPage(t), server.url, "?site=gone&screen=settings");
  const isAt = (site, tab) => page.locator(`#dashboard:has(h1 :text-is("${site}")):has([aria-current]:text-is("${tab}"))`).waitFor();
  await page.locator("#toast").getByText("no longer exists").waitFor();
  await showScreen(page, "Networks");
  await chooseSite(page, "forum");
  await showScreen(page, "Install");
  await page.reload();
  await isAt("forum.test", "Install");
  assert.equal(await page.title(), "Install · forum.test · sudoku-captcha");
  for (const [move, site, tab] of [["goBack", "forum.test", "Networks"], ["goBack", "All sites", "Networks"], ["goBack", "All sites", "Overview"], ["goForward", "All sites", "Networks"]]) {
    await page[move]();
    await isAt(site, tab);
    assert.equal(await page.locator(":focus").getAttribute("id"), "title");
  }
});
