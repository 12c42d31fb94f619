// The sudoku asks one question at a time.

import assert from "node:assert/strict";
import { test } from "node:test";
import { changeChallenges, currentCell, form, part, setUp, solutionOf, start, waitForState } from "./support/index.js";

const { visit } = await setUp();

const QUESTIONS = {
  row: "Which symbol is missing from this row?",
  column: "Which symbol is missing from this column?",
  box: "Which symbol is missing inside the frame?",
};
const RULE = "Fill the blanks so that no row, column or box has the same symbol twice.";

/** What a visitor sees: the question, the cells inside the frame, those that do not recede, and the framed ones that are empty. */
const viewOf = (widget) =>
  widget.evaluate(({ shadowRoot }) => {
    const cells = [...shadowRoot.querySelectorAll(".board > :is(div, button)")];
    const frame = shadowRoot.querySelector(".frame").getBoundingClientRect();
    const where = (test) => cells.flatMap((cell, index) => (test(cell) ? index : []));
    const isFramed = (cell) => {
      const { x, y, width, height } = cell.getBoundingClientRect();
      const [middleX, middleY] = [x + width / 2, y + height / 2];
      return frame.left < middleX && middleX < frame.right && frame.top < middleY && middleY < frame.bottom;
    };
    return {
      question: shadowRoot.querySelector("[part=instruction]").textContent,
      framed: where(isFramed),
      clear: where((cell) => !cell.matches(".outside")),
      tinted: where((cell) => cell.matches(".peer")),
      missing: where((cell) => isFramed(cell) && cell.matches("button:empty")),
    };
  });

for (const [site, houses] of [
  [{}, ["row", "column"]],
  [{ blanks: 7 }, ["row", "column"]],
  [{ blanks: 8 }, ["row", "column", "box"]],
  [{ puzzle: "sudoku6" }, ["row", "column"]],
]) {
  test(`every step frames one ${houses.join(" or ")} with one symbol missing: ${JSON.stringify(site)}`, async (t) => {
    const { page, widget } = await visit(t, form(), { config: { site } });
    const reply = page.waitForResponse("**/challenge");
    await start(widget);
    const { blanks, size } = await (await reply).json();
    const solution = await solutionOf(widget);
    for (const cell of blanks) {
      const { question, framed, clear, missing } = await viewOf(widget);
      assert.deepEqual([await currentCell(widget), missing, framed.length, clear], [cell, [cell], size, framed]);
      const house = { [size - 1]: "row", [(size - 1) * size]: "column" }[framed.at(-1) - framed[0]] ?? "box";
      assert.ok(houses.includes(house), house);
      assert.equal(question, QUESTIONS[house]);
      await page.keyboard.press(`${solution.get(cell)}`);
    }
    const { question, framed, clear } = await viewOf(widget);
    assert.deepEqual([question, framed, clear.length], ["Press Verify to check your answers.", [], size * size]);
    await page.keyboard.press("Enter");
    await waitForState(widget, "verified");
  });
}

test("any blank can be tapped, and one that no line decides gets the rule with its row, column and box", async (t) => {
  const { page, widget } = await visit(t, form(), { before: (page) => changeChallenges(page, () => ({ blanks: [14, 7, 6, 2, 3, 4] })) });
  await start(widget);
  await widget.locator('[data-cell="6"]').click();
  const { question, framed, tinted } = await viewOf(widget);
  assert.deepEqual([question, framed, tinted], [RULE, [], [2, 3, 4, 5, 7, 10, 14]]);

  await widget.locator('[data-cell="4"]').click();
  assert.deepEqual(await viewOf(widget), { question: QUESTIONS.column, framed: [0, 4, 8, 12], clear: [0, 4, 8, 12], tinted: [], missing: [4] });
  await page.keyboard.press("1");
  assert.equal(await currentCell(widget), 14);
});

test("with 10 blanks, some step needs the rule and is given it", async (t) => {
  const { page, widget } = await visit(t, form(), { config: { site: { blanks: 10 } } });
  await start(widget);
  const solution = await solutionOf(widget);
  const questions = [];
  for (let step = 0; step < 10; step++) {
    questions.push(await part(widget, "instruction").textContent());
    await page.keyboard.press(`${solution.get(await currentCell(widget))}`);
  }
  assert.ok(questions.includes(RULE), questions.join("\n"));
  await page.keyboard.press("Enter");
  await waitForState(widget, "verified");
});

test("a full board of wrong entries that do not clash is not called right", async (t) => {
  const { page, widget } = await visit(t, form(), { before: (page) => changeChallenges(page, () => ({ blanks: [0, 6] })) });
  await start(widget);
  await page.keyboard.type("11");
  assert.equal(await widget.locator(".texts").innerText(), "Press Verify to check your answers.");
});

test("a full board with a clash gets the rule, and points to Verify only once that is mended", async (t) => {
  const { page, widget } = await visit(t, form(), { before: (page) => changeChallenges(page, () => ({ blanks: [0, 1] })) });
  const advice = async () => [await widget.locator(".texts > :visible").allTextContents(), await part(widget, "submit").getAttribute("class")];
  await start(widget);
  await page.keyboard.type("11");
  assert.deepEqual(await advice(), [[RULE, "Two of your entries clash."], null]);
  await page.keyboard.type("2");
  assert.deepEqual(await advice(), [["Press Verify to check your answers."], "primary"]);
});
