// Writes widget.json from a released binary. Run it only for a new release, never to make a test pass.
// Run it from a checkout of that release, since the list of languages comes from static/lang.
//
//   SERVER_BINARY=path/to/released/sudoku-captcha node tests/browser/release/record.js
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { OBSERVERS } from "./observe.js";

test("record the released widget", async (t) => {
  if (!process.env.SERVER_BINARY) throw new Error("Set SERVER_BINARY to the released binary");
  const released = {};
  for (const [name, observe] of Object.entries(OBSERVERS)) await t.test(name, async (t) => (released[name] = await observe(t)));
  assert.deepEqual(Object.keys(released), Object.keys(OBSERVERS));
  const listsOnOneLine = JSON.stringify(released, null, 2).replace(/\[\n\s*([^]*?)\n\s*\]/g, (_, items) => `[${items.replace(/\n\s*/g, " ")}]`);
  writeFileSync(new URL("widget.json", import.meta.url), `${listsOnOneLine}\n`);
});
