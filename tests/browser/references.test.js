// A refusal's reference is shown, so that a customer can read it to the site's support.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  REF, SITEKEY, answerWrongly, failToStart, fill, form, part, pauseClock, refuseChallenge, setUp, start, waitForState,
} from "./support/index.js";

const { visit, server } = await setUp();

const shown = async (widget) => (await part(widget, "reference").isVisible()) && part(widget, "reference").textContent();
const selectionOf = (page) => page.evaluate(() => getSelection().toString().trim());

/** The reference of the refusal that `act` leads to. */
async function refOf(page, act) {
  const [response] = await Promise.all([page.waitForResponse((response) => !response.ok()), act()]);
  const { ref } = (await response.json()).error;
  assert.match(ref, /^[A-Z\d]{8}$/);
  return ref;
}

/** Where each character of the reference is on the screen. */
const lettersOf = (widget) =>
  part(widget, "reference").evaluate(({ firstChild: text }) =>
    Array.from({ length: 8 }, (_, index) => {
      const range = new Range();
      range.setStart(text, text.length - 8 + index);
      range.setEnd(text, text.length - 7 + index);
      return range.getBoundingClientRect().toJSON();
    }),
  );

async function selectReference(page, widget) {
  const { x, y } = (await lettersOf(widget))[4];
  await page.mouse.dblclick(x, y + 5);
}

test("an error shows its reference, and gives it to the page", async (t) => {
  const { page, widget } = await visit(t, form(), { config: { rules: [{ ranges: "127.0.0.1", then: "block" }] } });
  const seen = await widget.evaluateHandle((element) => {
    const refs = [];
    element.addEventListener("error", ({ detail }) => refs.push(detail.ref));
    return refs;
  });
  const ref = await refOf(page, () => widget.evaluate((element, refs) => element.execute().catch((error) => refs.push(error.ref)), seen));
  assert.equal(await shown(widget), `Reference: ${ref}`);
  assert.deepEqual(await seen.jsonValue(), [ref, ref]);

  await refuseChallenge(page, 500);
  await failToStart(widget);
  assert.equal(await shown(widget), false, "a proxy's error has none");
});

test("it can be selected in the adapters' dialog", async (t) => {
  const script = `<script src="${server.url}/recaptcha/api.js"></script>`;
  const { page, widget } = await visit(t, form(`<div class="g-recaptcha" data-sitekey="${SITEKEY}" data-size="invisible"></div>`), { script, host: "other.test" });
  await page.locator("textarea").waitFor({ state: "attached" });
  const ref = await refOf(page, () => page.evaluate(() => void window.grecaptcha.execute()));
  await page.locator("dialog [part=reference]").waitFor();
  await selectReference(page, widget);
  assert.equal(await selectionOf(page), ref);
});

test("a countdown neither clears its selection nor announces it", async (t) => {
  const { page, widget } = await visit(t, form(), { before: pauseClock });
  await refuseChallenge(page, 429, REF);
  await failToStart(widget);
  await selectReference(page, widget);
  const announced = await widget.getByRole("status").textContent();
  await page.clock.runFor(3000);
  assert.match(await part(widget, "message").textContent(), /in 42 seconds/);
  assert.deepEqual([await selectionOf(page), await widget.getByRole("status").textContent()], [REF, announced]);
});

test("it reads left to right on one line, also in Arabic in a narrow card", async (t) => {
  const { page, widget } = await visit(t, form('<sudoku-captcha style="width: 150px; word-break: break-all"></sudoku-captcha>'), { lang: "ar" });
  await page.route("**/challenge", (route) => route.fulfill({ status: 403, json: { error: { code: "blocked", ref: "27QM4XP9" } } }));
  await widget.locator("[part=card][dir=rtl]").waitFor();
  await failToStart(widget);
  const letters = await lettersOf(widget);
  assert.ok(letters.slice(1).every(({ x, y }, index) => x > letters[index].x && y === letters[0].y), JSON.stringify(letters));
});

test("a second wrong answer and a late one show theirs, until the visitor goes on", async (t) => {
  const { page, widget } = await visit(t);
  await start(widget);
  await answerWrongly(widget);
  assert.equal(await shown(widget), false);
  const challenge = page.waitForResponse("**/challenge");
  const wrong = await refOf(page, () => answerWrongly(widget));
  assert.match(await shown(widget), new RegExp(wrong));
  await fill(widget);
  assert.equal(await shown(widget), false);

  const { token } = await (await challenge).json();
  await fetch(`${server.url}/answer`, { method: "POST", body: JSON.stringify({ token, solution: {} }) });
  const late = await refOf(page, () => part(widget, "submit").click());
  await waitForState(widget, "expired");
  assert.equal(await shown(widget), `Reference: ${late}`);
  await start(widget);
  assert.equal(await shown(widget), false);
});
