// What the console shows of a gated site.
import assert from "node:assert/strict";
import { test } from "node:test";
import { FORUM, card, chooseSite, openConsole, rowsOf, textsOf } from "./support/console.js";
import { SITEKEY, setUp } from "./support/index.js";
import { assertCleanOnEachScreen, repeat, startEasyConsole, visitor } from "./support/visitors.js";

const { newPage } = await setUp();

const CLONE = "/secret.git/info/refs?service=git-upload-pack";

test("a gate's panel says who got in and what to open, and a trial's who would not", async (t) => {
  const trial = { ...FORUM, remember: 0, "gate.enforce": false };
  const server = await startEasyConsole(t, { site: { "gate.requests": 4 }, moreSites: [trial] });
  const page = await openConsole(await newPage(t), server.url, `?site=${SITEKEY}`);
  assert.match(await page.locator("#welcome").innerText(), /^No request came to the gate/);
  assert.equal(await page.locator("#gate").isVisible(), false);

  const as = (agent, headers) => visitor(server, "203.0.113.7", { "user-agent": agent, ...headers });
  await repeat(6, () => as("git/2.47").request(CLONE));
  await repeat(5, () => as("Miniflux").request("/secret.atom"));
  await repeat(4, () => as("curl/8").request("/secret"));
  const person = as("Mozilla/5.0", { "sec-fetch-dest": "document", "accept-language": "en" });
  await repeat(3, person.getGatePass);
  assert.deepEqual(await repeat(5, () => person.request("/secret")), [204, 204, 204, 204, 401]);
  await chooseSite(page, "");
  assert.deepEqual(await rowsOf(page, "Gated sites"), ["localhost | 4 | 16"]);
  await repeat(2, () => as("git/2.47").request(CLONE, trial.key));

  await chooseSite(page, SITEKEY);
  const totals = () => textsOf(card(page, "The gate").locator(".figures > div"));
  assert.deepEqual(await totals(), ["Admitted | 4 | 20% of requests", "Turned away | 16 | 80% of requests", "Passes that ran out | 1 | 3 given"]);
  const kinds = await rowsOf(page, "Who was turned away");
  assert.deepEqual(kinds.slice(0, 2), ['Git | Add "@git" to open. | 6', 'Feeds | Add "@feeds" to open. | 5']);
  assert.deepEqual(kinds.slice(2).map((row) => row.replace(/\|.*\|/, "|")), ["Scripts and headless browsers | 4", "Browsers | 1"]);
  assert.deepEqual(await rowsOf(page, "Requests at the gate"), ["With a pass | Admitted | 4", "No pass | Turned away | 15", "The pass had run out | Turned away | 1"]);
  assert.equal(await page.locator("#verdict").innerText(), "No problems found");
  assert.equal(await page.locator("#welcome").isVisible(), false);
  assert.doesNotMatch(await page.locator("#gate").innerHTML(), /secret/);

  await chooseSite(page, trial.key);
  assert.equal((await totals())[1], "Would be turned away | 2 | 100% of requests");
  assert.deepEqual(await rowsOf(page, "Who would be turned away"), ['Git | Add "@git" to open. | 2']);
  await page.getByText("This is a trial").waitFor();

  await chooseSite(page, "");
  assert.equal((await totals())[1], "Turned away | 16 | 73% of requests | 2 more would be");
  assert.deepEqual(await rowsOf(page, "Gated sites"), ["localhost | 4 | 16", "forum.test | A trial | 0 | 2"]);
  await assertCleanOnEachScreen(page);
});
