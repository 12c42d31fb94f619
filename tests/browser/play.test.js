import assert from "node:assert/strict";
import { test } from "node:test";
import { pauseClock, setUp } from "./support/index.js";
import { SCREENS, assertPageIsClean, mountUnderSubPath } from "./support/pages.js";

const { server, site, newPage } = await setUp({ play: true });

const button = (page, name) => page.getByRole("button", { name, exact: true });
const cell = (page, index) => page.getByRole("gridcell").nth(index);
const values = async (page) => (await page.getByRole("gridcell").allTextContents()).map(Number);
const status = (page) => page.getByRole("status").textContent();
const blanksOf = ({ clues }) => [...clues.keys()].filter((index) => clues[index] === 0);

/** Does something that brings a puzzle, and returns that once it is shown. */
async function loadPuzzle(page, action) {
  const [reply] = await Promise.all([page.waitForResponse("**/play/new?*"), action()]);
  await page.locator('#board[aria-busy="false"]').waitFor();
  return reply.json();
}

async function open(t, query, { url = server.url, before, ...options } = {}) {
  const page = await newPage(t, options);
  await before?.(page);
  return { page, puzzle: await loadPuzzle(page, () => page.goto(`${url}/play${query}`)) };
}

/** A blank, and a clue in its row. */
function clashIn(puzzle) {
  const row = (index) => Math.floor(index / puzzle.size);
  const clueFor = (blank) => puzzle.clues.findIndex((value, index) => value !== 0 && row(index) === row(blank));
  const blank = blanksOf(puzzle).find((index) => clueFor(index) >= 0);
  return { blank, clue: clueFor(blank) };
}

test("a 6×6 is solved with the keyboard alone", async (t) => {
  const { page, puzzle } = await open(t, "?size=6");
  await page.keyboard.press("Control+Home");
  for (const [index, value] of puzzle.solution.entries()) {
    // A clue takes no digit, not even a wrong one.
    await page.keyboard.press(String(puzzle.clues[index] ? (value % 6) + 1 : value));
    for (const key of index % 6 === 5 ? ["Home", "ArrowDown"] : ["ArrowRight"]) await page.keyboard.press(key);
  }
  assert.deepEqual(await values(page), puzzle.solution);
  assert.match(await status(page), /^Solved in \d+:\d\d\. Well done!$/);
});

test("a 4×4 is solved by touch, under a sub-path", async (t) => {
  const { page, puzzle } = await open(t, "/?size=4", { url: mountUnderSubPath(site, server), hasTouch: true, ...SCREENS[0] });
  for (const blank of blanksOf(puzzle)) {
    await cell(page, blank).tap();
    await button(page, String(puzzle.solution[blank])).tap();
  }
  assert.match(await status(page), /^Solved/);
  await assertPageIsClean(page);
});

test("clashes are marked at once, and check goes by the rules", async (t) => {
  const { page, puzzle } = await open(t, "");
  const { blank, clue } = clashIn(puzzle);
  await cell(page, blank).click();
  await page.keyboard.press(String(puzzle.clues[clue]));
  for (const index of [blank, clue]) assert.match(await cell(page, index).getAttribute("aria-label"), /clashes/);
  await button(page, "Check").click();
  assert.match(await status(page), /^[234] cells clash\.$/);

  await page.keyboard.press("Backspace");
  assert.equal(await page.locator(".clash").count(), 0);
  await button(page, "Check").click();
  assert.equal(await status(page), `No clashes so far. ${blanksOf(puzzle).length} cells to go.`);
});

test("notes, erase, reveal and undo", async (t) => {
  const { page, puzzle } = await open(t, "?size=4");
  const first = cell(page, blanksOf(puzzle)[0]);
  await button(page, "Notes").click();
  await page.keyboard.type("3129 2");
  assert.match(await first.getAttribute("aria-label"), /^Empty, notes 1 3, row/);
  await button(page, "Erase").click();
  assert.deepEqual(await values(page), puzzle.clues);

  await button(page, "Reveal").click();
  assert.deepEqual(await values(page), puzzle.solution);
  assert.doesNotMatch(await status(page), /Solved/);
  await button(page, "Undo").click();
  await page.keyboard.press("u");
  assert.equal((await first.textContent()).trim(), "1 3");
});

test("size, level and new game deal a new puzzle, and a reload keeps the choice", async (t) => {
  const { page, puzzle } = await open(t, "?size=nonsense");
  assert.equal(puzzle.size, 9);
  await loadPuzzle(page, () => page.getByLabel("6×6").check());
  const hard = await loadPuzzle(page, () => page.getByLabel("Hard").check());
  assert.deepEqual(await values(page), hard.clues);
  const next = await loadPuzzle(page, () => button(page, "New game").click());
  assert.notDeepEqual(next.clues, hard.clues);
  assert.deepEqual(await values(page), next.clues);

  assert.equal((await loadPuzzle(page, () => page.reload())).size, 6);
  assert.ok(await page.getByLabel("Hard").isChecked());
});

test("the timer runs, stops at the end and restarts with a new game", async (t) => {
  const { page } = await open(t, "?size=4", { before: pauseClock });
  const timer = page.getByRole("timer");
  await page.clock.fastForward(65_500);
  assert.equal(await timer.textContent(), "1:05");
  await button(page, "Reveal").click();
  await page.clock.fastForward(10_000);
  assert.equal(await timer.textContent(), "1:05");
  await loadPuzzle(page, () => button(page, "New game").click());
  assert.equal(await timer.textContent(), "0:00");
});

test("when no puzzle comes, the page says so and keeps the game", async (t) => {
  const { page, puzzle } = await open(t, "?size=4");
  await page.context().setOffline(true);
  await page.getByLabel("9×9").click();
  await page.getByText("No new puzzle came").waitFor();
  assert.deepEqual(await values(page), puzzle.clues);
  assert.ok(await page.getByLabel("4×4").isChecked());
});

for (const screen of SCREENS) {
  test(`the page is accessible and fits: ${screen.colorScheme}, ${screen.viewport.width} px`, async (t) => {
    const { page, puzzle } = await open(t, "", screen);
    const { blank, clue } = clashIn(puzzle);
    await cell(page, blank).click();
    await page.keyboard.press(String(puzzle.clues[clue]));
    await cell(page, blanksOf(puzzle).findLast((other) => other !== blank)).click();
    await page.keyboard.type("n159");
    await assertPageIsClean(page);
  });
}
