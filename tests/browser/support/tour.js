import { REF, answerWrongly, delayReply, fill, part, refuseChallenge, start, waitForState } from "./index.js";

/**
 * Takes a sudoku widget through everything that it can show, and calls `onStep(name)` at each step.
 * The page needs Playwright's clock, and the form of `form()`.
 */
export async function tour(page, widget, onStep) {
  const press = (name) => part(widget, name).click();
  async function stepDuring(path, name, control) {
    const reply = await delayReply(page, path);
    await press(control);
    await reply.arrived;
    await onStep(name);
    await reply.release();
  }

  await onStep("idle");
  await page.click("#send");
  await onStep("required");
  await stepDuring("/challenge", "loading", "start");
  await waitForState(widget, "solving");
  await onStep("solving");
  await page.keyboard.type("11111");
  await onStep("clash");
  await answerWrongly(widget);
  await press("example-toggle");
  await part(widget, "example").waitFor();
  await onStep("first miss");
  await press("example-toggle");
  await answerWrongly(widget);
  await onStep("second miss");
  await refuseChallenge(page, 429, REF, "no-puzzle");
  await press("no-puzzle");
  await waitForState(widget, "error");
  await onStep("no-puzzle limited");
  await press("back");
  await page.clock.fastForward("10:00");
  await onStep("puzzle expired");
  await press("no-puzzle");
  await waitForState(widget, "working");
  await onStep("working");
  await press("close");

  await start(widget);
  await fill(widget);
  await onStep("filled");
  await stepDuring("/answer", "checking", "submit");
  await waitForState(widget, "verified");
  await onStep("verified");
  await page.clock.fastForward("20:00");
  await onStep("id expired");

  for (const [name, status] of [["down", 500], ["rate-limited", 429]]) {
    await refuseChallenge(page, status);
    await press("start");
    await waitForState(widget, "error");
    await onStep(name);
  }
}
