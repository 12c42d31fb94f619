// The console notices a crowd at the limits, and allows it more.
import assert from "node:assert/strict";
import { test } from "node:test";
import { FORUM, card, figuresOf, lookUp, openConsole, rowsOf, showScreen } from "./support/console.js";
import { setUp } from "./support/index.js";
import { assertCleanOnEachScreen, repeat, startEasyConsole, visitor } from "./support/visitors.js";

const { newPage } = await setUp();

const NETWORK = "203.0.113.0/24";
const ALLOW = { name: `Allow more from ${NETWORK}` };

const start = (t) => startEasyConsole(t, { limits: { enabled: true, burst: 4, per_hour: 1, crowd_factor: 3 }, moreSites: [FORUM] });

test("a refused crowd is a problem, and is allowed more from there until that is undone", async (t) => {
  const server = await start(t);
  const [hall, bot] = [visitor(server, "203.0.113.7"), visitor(server, "192.0.2.1")];
  const outcomes = await repeat(15, () => hall.signUp());
  assert.equal(outcomes.filter((outcome) => outcome === "rate-limited").length, 3);
  await repeat(40, bot.ask);

  const page = await openConsole(await newPage(t), server.url);
  const [checks, dialog, active] = [page.locator("#checks"), page.getByRole("dialog"), page.locator("#active")];
  assert.equal(await page.locator("#verdict").innerText(), "1 problem");
  assert.match(await checks.innerText(), /A crowd in 203\.0\.113\.0\/24 .* refused 3 times.*passed 12 times in 15 requests/s);
  assert.equal((await figuresOf(page))[0], "Started | 16 | visits | 8 challenges for extra work");
  await showScreen(page, "Networks");
  assert.deepEqual(await rowsOf(page, "Networks"), ["192.0.2.0/24 | 4 | 0 | 0 | 36 | Allow more | Block", `${NETWORK} | 12 | 12 | 3 | 8 | Allow more | Block`]);
  await assertCleanOnEachScreen(page);
  await showScreen(page, "Figures");
  assert.match((await rowsOf(page, "Refusals")).join(), /^[^,]*rate-limited \| 3$/);

  await showScreen(page, "Overview");
  await assertCleanOnEachScreen(page);
  await checks.getByRole("button", ALLOW).click();
  await dialog.getByLabel("People").fill("150");
  await assertCleanOnEachScreen(page);
  await dialog.getByRole("button", { name: "Allow" }).click();
  await active.getByText(`${NETWORK} has the limits of 150 people on localhost · 1 h left`).waitFor();
  assert.equal(await page.locator("#verdict").innerText(), "No problems found");
  assert.equal(await hall.signUp(), "ok");

  await active.getByRole("button", { name: "Undo" }).click();
  await checks.getByText("A crowd").waitFor();
});

test("a reference, an address and the list of networks each lead to an allowance", async (t) => {
  const server = await start(t);
  const client = visitor(server, "203.0.113.7");
  const { error } = (await repeat(5, client.ask)).at(-1);
  const page = await openConsole(await newPage(t), server.url);
  assert.equal(await page.locator("#verdict").innerText(), "No problems found");
  const dialog = page.getByRole("dialog");

  async function allow(from, people, scope) {
    await from.getByRole("button", ALLOW).click();
    await dialog.getByLabel("People").fill(people);
    await page.keyboard.press("Enter");
    await page.locator("#active").getByText(`the limits of ${people} people on ${scope}`).waitFor();
  }
  const byAddress = await lookUp(page, "203.0.113.7");
  assert.match(await byAddress.innerText(), /^203\.0\.113\.7 would pass without a puzzle on localhost, after extra work\./);
  await allow(byAddress, "20", "all sites");
  await byAddress.getByText("on localhost and forum.test.").waitFor();
  assert.ok((await client.ask()).token);

  const byReference = await lookUp(page, error.ref);
  await byReference.getByText("was offered one for extra work").waitFor();
  await allow(byReference, "30", "localhost");
  await showScreen(page, "Networks");
  await allow(card(page, "Networks"), "40", "all sites");
  assert.equal(await page.locator("#active li").count(), 2);
  await page.getByRole("button", { name: /^Undo: .* 30 people/ }).click();
  await page.locator("#toast").getByText(`The allowance for ${NETWORK} on localhost has ended.`).waitFor();

  await page.getByRole("button", { name: "Allow a crowd…" }).click();
  await dialog.getByLabel("Range").fill("the hall");
  await page.keyboard.press("Enter");
  await dialog.getByRole("alert").getByText("Write a range").waitFor();
  await page.keyboard.press("Escape");
  await card(page, "Networks").getByRole("button", { name: "Block" }).click();
  assert.equal(await dialog.getByLabel("People").isVisible(), false);
});
