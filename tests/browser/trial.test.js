// The README's first command builds without the minifier. tests/browser/run keeps a copy of that build.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { SITEKEY, form, setUp, solve } from "./support/index.js";

const binary = fileURLToPath(new URL("../../target/debug/sudoku-captcha-trial", import.meta.url));
const { server, visit } = await setUp({ binary, site: { work: "adaptive" }, limits: { base_work: 0.01 } });

test("the widget of a trial build passes, also with the script for plain HTTP", async (t) => {
  assert.match(await (await fetch(`${server.url}/widget.js`)).text(), /class SudokuCaptcha extends/);
  const { widget } = await visit(t, form(), { host: "shop.test" });
  assert.equal((await server.verify(await solve(widget))).success, true);
});

test("an adapter of a trial build passes", async (t) => {
  const script = `<script src="${server.url}/recaptcha/api.js"></script>`;
  const { widget } = await visit(t, form(`<div class="g-recaptcha" data-sitekey="${SITEKEY}"></div>`), { script });
  assert.equal((await server.verify(await solve(widget))).success, true);
});
