import { fill, hold, miss, part, reaches, start } from "./index.js";

/**
 * Takes a sudoku widget through everything that it can show, and calls `look(name)` at each stop.
 * The page needs Playwright's clock, and the form of `form()`.
 */
export async function tour(page, widget, look) {
  const press = (name) => part(widget, name).click();
  async function lookDuring(path, name, control) {
    const reply = await hold(page, path);
    await press(control);
    await reply.arrived;
    await look(name);
    await reply.release();
  }

  await look("idle");
  await page.click("#send");
  await look("required");
  await lookDuring("/challenge", "loading", "start");
  await reaches(widget, "solving");
  await look("solving");
  await page.keyboard.type("11111");
  await look("clash");
  await miss(widget);
  await look("first miss");
  await miss(widget);
  await look("second miss");
  await page.clock.fastForward("10:00");
  await look("puzzle expired");
  await press("no-puzzle");
  await reaches(widget, "working");
  await look("working");
  await press("close");

  await start(widget);
  await fill(widget);
  await look("filled");
  await lookDuring("/answer", "checking", "submit");
  await reaches(widget, "verified");
  await look("verified");
  await page.clock.fastForward("20:00");
  await look("id expired");

  for (const [name, status] of [["down", 502], ["rate-limited", 429]]) {
    const headers = { "retry-after": "45", "access-control-expose-headers": "retry-after" };
    await page.route("**/challenge", (route) => route.fulfill({ status, headers }), { times: 1 });
    await press("start");
    await reaches(widget, "error");
    await look(name);
  }
}
