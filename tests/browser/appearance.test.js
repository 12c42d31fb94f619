import assert from "node:assert/strict";
import { test } from "node:test";
import { form, part, setUp, solve, start } from "./support/index.js";

const { visit, server } = await setUp();

const styleOf = (locator, property) => locator.evaluate((element, property) => getComputedStyle(element)[property], property);
const waitForLanguage = (widget, language) => widget.locator(`[part=card][lang="${language}"]`).waitFor();

/** Whether most of what a screenshot shows is dark. */
async function looksDark(locator) {
  const png = [...(await locator.screenshot())];
  return locator.evaluate(async (_, png) => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(await createImageBitmap(new Blob([new Uint8Array(png)]), { resizeWidth: 1, resizeHeight: 1, resizeQuality: "high" }), 0, 0);
    return context.getImageData(0, 0, 1, 1).data[1] < 128;
  }, png);
}

test("the theme follows the system unless it is set, picture included", async (t) => {
  const { page, widget } = await visit(t);
  await start(widget);
  for (const [theme, colorScheme, dark] of [["auto", "light", false], ["auto", "dark", true], ["light", "dark", false], ["dark", "light", true]]) {
    await widget.evaluate((element, theme) => element.setAttribute("theme", theme), theme);
    await page.emulateMedia({ colorScheme });
    await widget.locator(dark ? "[part=card].dark" : "[part=card]:not(.dark)").waitFor();
    assert.deepEqual([await looksDark(part(widget, "start")), await looksDark(part(widget, "board"))], [dark, dark], `${theme} on ${colorScheme}`);
  }
});

test("a colour picture keeps its colours in the dark theme", async (t) => {
  const { page, widget } = await visit(t, form(), { colorScheme: "dark" });
  await page.route("**/challenge", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, json: { ...(await response.json()), monochrome: false } });
  });
  await start(widget);
  assert.deepEqual(await Promise.all(["start", "board"].map((name) => looksDark(part(widget, name)))), [true, false]);
  assert.equal(await looksDark(widget.locator('[data-value="1"]')), false);
});

test("the picture has two pixels for each CSS pixel", async (t) => {
  const { widget } = await visit(t);
  await start(widget);
  const scales = await widget.locator("canvas:visible").evaluateAll((canvases) => canvases.map((canvas) => canvas.width / canvas.clientWidth));
  assert.deepEqual(scales, [2, 2, 2, 2, 2]);
});

test("custom properties and parts restyle it", async (t) => {
  const head = "<style>form { --sudoku-captcha-accent: rgb(1, 2, 3); --sudoku-captcha-width: 500px } ::part(submit) { border-radius: 0 }</style>";
  const { widget } = await visit(t, form(), { head });
  await start(widget);
  assert.equal(await styleOf(part(widget, "no-puzzle"), "color"), "rgb(1, 2, 3)");
  assert.equal(await styleOf(part(widget, "card"), "width"), "500px");
  assert.equal(await styleOf(part(widget, "submit"), "borderRadius"), "0px");
});

test("the language comes from the element, the page, then the browser, and follows changes", async (t) => {
  const { page, widget } = await visit(t, form('<sudoku-captcha lang="zh_TW"></sudoku-captcha>'), { lang: "de-AT", locale: "fr-CA" });
  await waitForLanguage(widget, "zh-Hant");
  await widget.evaluate((element) => element.setAttribute("lang", "not a tag"));
  await waitForLanguage(widget, "de");
  await page.evaluate(() => (document.documentElement.lang = "tlh"));
  await waitForLanguage(widget, "fr");
});

test("English stands in for a language that does not load, until the next start", async (t) => {
  const before = (page) => page.route("**/de.json*", (route) => route.abort(), { times: 1 });
  const { widget } = await visit(t, form(), { lang: "de", before });
  await widget.locator("[part=card][lang=en]:not(.translating)").waitFor();
  await start(widget);
  await waitForLanguage(widget, "de");
});

test("right to left, the row is mirrored and the grid is not", async (t) => {
  const { widget } = await visit(t, form(undefined, 'dir="rtl"'), { lang: "ar" });
  await waitForLanguage(widget, "ar");
  await start(widget);
  const directions = await Promise.all(["start", "board", "picker"].map((name) => styleOf(part(widget, name), "direction")));
  assert.deepEqual(directions, ["rtl", "ltr", "ltr"]);
});

test("a site's own strings win in any language, and stay text", async (t) => {
  const { page, widget } = await visit(t, form(`<sudoku-captcha strings='{"start": "<b>Play</b>"}'></sudoku-captcha>`), { lang: "de" });
  await waitForLanguage(widget, "de");
  assert.equal(await part(widget, "start").innerText(), "<b>Play</b>");
  await widget.evaluate((element) => element.setAttribute("strings", "{broken"));
  assert.match(page.logs.join(), /<sudoku-captcha> strings: SyntaxError/);
  await widget.evaluate((element) => (element.strings = { cell: "{column}/{row}" }));
  await start(widget);
  assert.match(await widget.locator("[data-cell]").first().getAttribute("aria-label"), /^\d\/\d\b/);
});

test("one solved puzzle in the largest language transfers at most 12 KB besides its pictures", async (t) => {
  const responses = [];
  const before = (page) => page.on("response", (response) => response.url().startsWith(server.url) && responses.push(response));
  const { widget } = await visit(t, form(), { lang: "el", before });
  await solve(widget);
  let bytes = 0;
  for (const response of responses) {
    const { responseBodySize, responseHeadersSize } = await response.request().sizes();
    const { image = "", candidates = "" } = response.url().endsWith("/challenge") ? await response.json() : {};
    bytes += responseHeadersSize + responseBodySize - image.length - candidates.length;
  }
  t.diagnostic(`${bytes} bytes in ${responses.length} replies, headers included`);
  assert.equal(responses.length, 4);
  assert.ok(bytes > 5000 && bytes <= 12 * 1024, `${bytes} bytes`);
});
