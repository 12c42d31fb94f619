// Holds this build to the public interface of the released widget, as recorded in release/widget.json.
// A later version may add to that interface, but may not remove or change anything in it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { OBSERVERS, server } from "./release/observe.js";

const RELEASED = JSON.parse(readFileSync(new URL("release/widget.json", import.meta.url)));

/** Lists what `actual` has lost or changed. Extra keys and extra list items are allowed. */
function regressions(actual, released, path) {
  if (Array.isArray(actual) && Array.isArray(released)) {
    return released.filter((item) => !actual.includes(item)).map((item) => `${path} lacks ${item}`);
  }
  if (actual instanceof Object && released instanceof Object) {
    return Object.keys(released).flatMap((key) => regressions(actual[key], released[key], `${path} > ${key}`));
  }
  return actual === released ? [] : [`${path} is ${JSON.stringify(actual)}, but was released as ${JSON.stringify(released)}`];
}

for (const [name, released] of Object.entries(RELEASED)) {
  test(`the released ${name} still work`, async (t) => {
    assert.deepEqual(regressions(await OBSERVERS[name](t), released, name), []);
  });
}

test("every released language still translates every released string", async () => {
  // English is built into the script.
  for (const tag of RELEASED.languages.filter((tag) => tag !== "en")) {
    const strings = await (await fetch(`${server.url}/widget/${tag}.json`)).json();
    assert.deepEqual(regressions(Object.keys(strings), Object.keys(RELEASED["string keys"]), tag), []);
  }
});
