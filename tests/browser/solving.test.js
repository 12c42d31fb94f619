import assert from "node:assert/strict";
import { test } from "node:test";
import { FIELD, answerWrongly, fill, form, part, readPuzzle, recordEvents, setUp, solve, start, stateOf, submittedFields, valueOf, waitForState } from "./support/index.js";

const { visit } = await setUp();

const blanksOf = (widget) => widget.locator("[data-cell]").evaluateAll((cells) => cells.map((cell) => Number(cell.dataset.cell)));
const focusedCell = async (widget) => Number(await widget.locator(":focus").getAttribute("data-cell"));
const pictureOf = (widget) => widget.locator(".board canvas").first().evaluate((canvas) => canvas.toDataURL());
const digitsOf = async (widget) => (await widget.evaluate(readPuzzle)).map((selector) => selector.match(/\d/)[0]);

/** Lays other blanks over the real picture, where a test needs to know their places. */
const withBlanks = (blanks) => (page) =>
  page.route("**/challenge", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, json: { ...(await response.json()), blanks } });
  });

test("a visitor on another origin solves from the pixels, and the id is good once", async (t) => {
  const { page, widget, server } = await visit(t, form('<sudoku-captcha action="signup" cdata="plan-2"></sudoku-captcha>'));
  const events = await recordEvents(widget);
  await start(widget);
  for (const selector of [...(await widget.evaluate(readPuzzle)), "[part=submit]"]) await widget.locator(selector).click();
  await waitForState(widget, "verified");
  const id = await valueOf(widget);
  assert.deepEqual(await events(), [
    "statechange loading", "statechange solving", "statechange checking", "input", "change", "statechange verified", "verified",
  ]);
  assert.equal(await part(widget, "panel").isVisible(), false);

  await page.click("#send");
  assert.deepEqual(await submittedFields(page), { name: "Ada", intent: "join", [FIELD]: id });
  const { success, hostname, action, cdata, method } = await server.verify(id);
  assert.deepEqual([success, hostname, action, cdata, method], [true, "localhost", "signup", "plan-2", "puzzle"]);
  assert.deepEqual((await server.verify(id))["error-codes"], ["timeout-or-duplicate"]);
});

test("it rests as one row, and asks for nothing until it is started", async (t) => {
  const requests = [];
  const { widget } = await visit(t, form(), { before: (page) => page.on("request", (request) => requests.push(request.method())) });
  assert.ok((await widget.boundingBox()).height <= 56);
  assert.ok(!requests.includes("POST"));
  await part(widget, "start").dblclick();
  await waitForState(widget, "solving");
  assert.deepEqual(requests.filter((method) => method !== "GET"), ["POST"]);
});

test("six blanks take seven taps", async (t) => {
  const { widget } = await visit(t, form(), { hasTouch: true, viewport: { width: 320, height: 568 } });
  await start(widget);
  const taps = [...(await widget.evaluate(readPuzzle)), "[part=submit]"];
  assert.equal(taps.length, 7);
  for (const selector of taps) await widget.locator(selector).tap();
  await waitForState(widget, "verified");
});

test("a choice can be changed", async (t) => {
  const { widget } = await visit(t);
  await start(widget);
  const [first, ...rest] = await digitsOf(widget);
  for (const digit of [(first % 4) + 1, ...rest]) await widget.locator(`[data-value="${digit}"]`).click();
  await widget.locator("[data-cell]").first().click();
  assert.equal(await widget.locator("[aria-pressed=true]").getAttribute("data-value"), `${(first % 4) + 1}`);
  await widget.locator(`[data-value="${first}"]`).click();
  await part(widget, "submit").click();
  await waitForState(widget, "verified");
});

test("an unfinished puzzle is not sent", async (t) => {
  const { widget } = await visit(t);
  await start(widget);
  await widget.locator('[data-value="1"]').click();
  await part(widget, "submit").click();
  assert.equal(await part(widget, "hint").textContent(), "Fill every blank first.");
  assert.equal(await stateOf(widget), "solving");
  assert.equal(await focusedCell(widget), (await blanksOf(widget))[1]);
});

test("a miss says so, brings a new puzzle and opens the example", async (t) => {
  const { widget, server } = await visit(t);
  await start(widget);
  const before = await pictureOf(widget);
  assert.equal(await part(widget, "example").isVisible(), false);
  await answerWrongly(widget);
  assert.match(await part(widget, "message").textContent(), /^Not quite/);
  assert.notEqual(await pictureOf(widget), before);
  assert.equal(await part(widget, "example").isVisible(), true);
  assert.equal(await part(widget, "example").textContent(), "");
  assert.equal((await server.verify(await solve(widget))).success, true);
});

test("the example and a new puzzle come on request, and the puzzle can be closed", async (t) => {
  const { widget } = await visit(t);
  await start(widget);
  await part(widget, "example-toggle").click();
  assert.equal(await part(widget, "example").isVisible(), true);
  const before = await pictureOf(widget);
  await part(widget, "refresh").click();
  await waitForState(widget, "solving");
  assert.notEqual(await pictureOf(widget), before);
  await part(widget, "close").click();
  assert.equal(await stateOf(widget), "idle");
});

test("the selected cell's row, column and box are highlighted, clear of the picker", async (t) => {
  const { widget } = await visit(t, form(), { before: withBlanks([6, 9]) });
  await start(widget);
  const tinted = await widget.locator(".board > :not(canvas)").evaluateAll((cells) =>
    cells.flatMap((cell, index) => (getComputedStyle(cell).backgroundColor === "rgba(0, 0, 0, 0)" ? [] : index)),
  );
  assert.deepEqual(tinted, [2, 3, 4, 5, 7, 10, 14]);
  const board = await part(widget, "board").boundingBox();
  assert.ok((await part(widget, "picker").boundingBox()).y >= board.y + board.height);
});

test("clashes in a row, a column or a box are marked as they happen", async (t) => {
  const { page, widget } = await visit(t, form(), { before: withBlanks([0, 3, 5, 10, 12]) });
  await start(widget);
  const clashing = () => widget.getByLabel("repeated").evaluateAll((cells) => cells.map((cell) => Number(cell.dataset.cell)));
  const put = async (cell, key) => {
    await widget.locator(`[data-cell="${cell}"]`).click();
    await page.keyboard.press(key);
  };
  await put(0, "2");
  for (const [cell, expected] of [[3, [0, 3]], [12, [0, 12]], [5, [0, 5]], [10, []]]) {
    await put(cell, "2");
    assert.deepEqual(await clashing(), expected);
    assert.equal(await part(widget, "hint").isVisible(), expected.length > 0);
    await put(cell, "Delete");
  }
});

test("digits, Backspace and Enter solve it, and leave the focus on the row", async (t) => {
  const { page, widget } = await visit(t);
  await part(widget, "start").press("Enter");
  await waitForState(widget, "solving");
  const digits = await digitsOf(widget);
  await page.keyboard.type(`9${(digits[0] % 4) + 1}`);
  await page.keyboard.press("Backspace");
  await page.keyboard.type(digits.join(""));
  await page.keyboard.press("Enter");
  await waitForState(widget, "verified");
  assert.equal(await widget.locator(":focus").getAttribute("part"), "start");
});

test("Enter and the arrows alone solve it, through the picker", async (t) => {
  const { page, widget } = await visit(t);
  await start(widget);
  for (const digit of await digitsOf(widget)) {
    const moves = [[], ["ArrowRight"], ["ArrowDown"], ["ArrowDown", "ArrowRight"]][digit - 1];
    for (const key of ["Enter", ...moves, "Enter"]) await page.keyboard.press(key);
  }
  await page.keyboard.press("Enter");
  await waitForState(widget, "verified");
});

test("arrows move among the blanks, and Escape backs out a step at a time", async (t) => {
  const { page, widget } = await visit(t, form(), { before: withBlanks([0, 3, 5, 8, 14]) });
  await start(widget);
  for (const [key, cell] of [["Up", 0], ["Right", 3], ["Right", 5], ["Left", 3], ["Left", 0], ["Down", 8], ["Down", 14], ["Up", 5]]) {
    await page.keyboard.press(`Arrow${key}`);
    assert.equal(await focusedCell(widget), cell, key);
  }
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  assert.equal(await focusedCell(widget), 5);
  await page.keyboard.press("Escape");
  assert.equal(await stateOf(widget), "idle");
});

for (const site of [{ puzzle: "sudoku6" }, { puzzle: "match" }, { symbols: ["icons"] }]) {
  test(`${Object.values(site)} goes from start to /verify on a 320 px screen`, async (t) => {
    const { page, widget, server } = await visit(t, form(), { config: { site }, viewport: { width: 320, height: 568 } });
    await solve(widget);
    await page.click("#send");
    assert.equal((await server.verify((await submittedFields(page))[FIELD])).success, true);
  });
}

test("match: tiles toggle by keyboard, and a wrong pick brings a new puzzle", async (t) => {
  const { page, widget } = await visit(t, form(), { config: { site: { puzzle: "match" } } });
  const picked = () => widget.locator("[aria-pressed=true]").evaluateAll((tiles) => tiles.map((tile) => tile.dataset.cell));
  await start(widget);
  await part(widget, "submit").click();
  assert.equal(await part(widget, "hint").textContent(), "Pick at least one picture.");
  for (const key of ["Space", "ArrowDown", "Space", "ArrowRight", "Enter", "ArrowLeft", "Space"]) await page.keyboard.press(key);
  assert.deepEqual(await picked(), ["0", "5"]);
  // No kind has five tiles.
  for (const tile of [1, 2, 3]) await widget.locator(`[data-cell="${tile}"]`).click();
  await part(widget, "submit").click();
  await waitForState(widget, "solving");
  assert.match(await part(widget, "message").textContent(), /^Not quite/);
  assert.deepEqual(await picked(), []);
  await fill(widget);
  await part(widget, "submit").click();
  await waitForState(widget, "verified");
});

test("test keys pass or fail on one click, visibly marked", async (t) => {
  const tag = (digit) => `<sudoku-captcha sitekey="00000000-0000-4000-8000-00000000000${digit}"></sudoku-captcha>`;
  const { page } = await visit(t, tag(1) + tag(2), { config: { test_keys: true } });
  for (const [index, state] of ["verified", "error"].entries()) {
    const widget = page.locator("sudoku-captcha").nth(index);
    await part(widget, "start").click();
    await waitForState(widget, state);
    assert.equal(await widget.getByText("Test only").isVisible(), true);
  }
});
