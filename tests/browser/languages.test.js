import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { form, part, setUp, start } from "./support/index.js";

const folder = new URL("../../static/lang/", import.meta.url);
const { en: english, ...translations } = Object.fromEntries(
  readdirSync(folder).map((file) => [file.replace(/\.json$/, ""), JSON.parse(readFileSync(new URL(file, folder)))]),
);
const placeholders = (text) => (text.match(/{[^}]*}?|}/g) ?? []).sort();

const { visit } = await setUp();

test("there are at least 20 translations, with both Chinese scripts and three that run right to left", () => {
  assert.ok(Object.keys(translations).length >= 20);
  for (const tag of ["zh-Hans", "zh-Hant", "ar", "fa", "he"]) assert.ok(translations[tag], tag);
});

test("every translated string has an English key, and the same placeholders", () => {
  for (const [tag, strings] of Object.entries(translations)) {
    for (const [key, text] of Object.entries(strings)) {
      assert.ok(Object.hasOwn(english, key), `${tag}: ${key} is not in en.json`);
      assert.match(text, /^\S(.*\S)?$/, `${tag}: ${key}`);
      assert.deepEqual(placeholders(text), placeholders(english[key]), `${tag}: ${key}`);
      if (english[key].endsWith(".")) assert.notEqual(text, english[key], `${tag}: ${key} is still English`);
    }
  }
});

test("every translation has a standard tag, and the direction of its script", () => {
  for (const [tag, { dir }] of Object.entries(translations)) {
    const locale = new Intl.Locale(tag);
    assert.equal(locale.toString(), tag);
    assert.equal(dir, ["Arab", "Hebr"].includes(locale.maximize().script) ? "rtl" : "ltr", tag);
  }
});

test("a string that a translation lacks falls back to English", async (t) => {
  const before = (page) => page.route("**/de.json*", (route) => route.fulfill({ json: { ...translations.de, sudoku: undefined } }));
  const { widget } = await visit(t, form(), { lang: "de", before });
  await part(widget, "start").getByText(translations.de.start).waitFor();
  await start(widget);
  assert.equal(await part(widget, "instruction").textContent(), english.sudoku);
  assert.equal(await part(widget, "submit").textContent(), translations.de.submit);
});

test("every translation is served, and fits a container of 300 px", async (t) => {
  const { widget } = await visit(t, form('<div style="width: 300px"><sudoku-captcha></sudoku-captcha></div>'));
  await start(widget);
  for (const [tag, strings] of Object.entries(translations)) {
    await widget.evaluate((element, lang) => element.setAttribute("lang", lang), tag);
    await part(widget, "instruction").getByText(strings.sudoku).waitFor();
    const spilling = await widget.evaluate((element) => {
      const room = element.parentNode.getBoundingClientRect();
      return [...element.shadowRoot.querySelectorAll("[part=card], button, p")]
        .filter((each) => {
          const { left, right, width } = each.getBoundingClientRect();
          return width && (left < room.left || right > room.right || each.scrollWidth > each.clientWidth + 1);
        })
        .map((each) => each.textContent);
    });
    assert.deepEqual(spilling, [], tag);
  }
});
