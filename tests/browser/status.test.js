// The widget drops an id that is dead, and keeps one that is not.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { application } from "./frameworks/bundle.js";
import { FIELD, form, part, pauseClock, recordEvents, setUp, solve, stateOf, submittedFields, valueOf, waitForState } from "./support/index.js";

const { visit, server, site } = await setUp();

const tag = (attributes) => `<sudoku-captcha ${attributes}></sudoku-captcha>`;
/** A form that records the ids it would send in `window.sent`. */
const recordingForm = (widget) => form(widget, `onsubmit="(window.sent ??= []).push(this.elements['${FIELD}'].value); return false"`);
const sentIds = (page) => page.evaluate(() => window.sent);

/** Sends a solved form once. The page's clock stands still, so the widget does not ask by itself. */
async function sendOnce(t, attributes = "") {
  const { page, widget } = await visit(t, recordingForm(tag(attributes)), { before: pauseClock });
  await widget.evaluate((element) => void element.execute());
  const id = await solve(widget);
  await page.click("#send");
  await page.getByLabel("Name").fill("Grace");
  return { page, widget, id };
}

test("after Turbo has morphed a refused form in, the spent id's tick goes", async (t) => {
  const script = `<script src="${server.url}/widget.js" defer></script>`;
  const head = `<meta name="turbo-refresh-method" content="morph">${await application(site, 'import "@hotwired/turbo";')}`;
  const verdicts = [];
  site.route("/sign-in", async (request, response) => {
    if (request.method === "POST") verdicts.push((await server.verify(new URLSearchParams(await text(request)).get(FIELD))).success);
    response.writeHead(verdicts.length ? 422 : 200, { "content-type": "text/html" });
    response.end(`<!doctype html><head>${script}${head}</head><h1>Try ${verdicts.length + 1}</h1>${form().replace("/submit", "/sign-in")}`);
  });
  const { page, widget } = await visit(t);
  await page.goto(`${site.url}/sign-in`);
  const element = await widget.elementHandle();
  for (const round of [1, 2]) {
    await solve(widget);
    await page.click("#send");
    await page.getByText(`Try ${round + 1}`).waitFor();
    await waitForState(widget, "idle");
  }
  assert.deepEqual([verdicts, await element.evaluate((same) => same.isConnected)], [[true, true], true]);
});

test("it asks nothing until the id may have left, and notices a back end that is slow to redeem it", async (t) => {
  const { page, widget } = await visit(t, form(`${tag("")}<a href="#">Join</a>`), { before: pauseClock });
  let asked = 0;
  page.on("request", (request) => (asked += request.url().endsWith("/status")));
  const id = await solve(widget);
  await page.clock.runFor(60_000);
  assert.equal(asked, 0);
  await page.getByText("Join").click();
  await Promise.all([page.waitForResponse("**/status"), page.clock.runFor(400)]);
  const events = await recordEvents(widget);
  assert.equal((await server.verify(id)).success, true);
  await page.clock.runFor(1000);
  await waitForState(widget, "idle");
  assert.deepEqual(await events(), ["input", "change", "statechange idle"]);
});

test("an unspent id is sent again", async (t) => {
  const { page, id } = await sendOnce(t);
  await page.click("#send");
  await page.waitForFunction(() => window.sent.length > 1, null, { polling: 50 });
  assert.deepEqual(await sentIds(page), [id, id]);
});

test("a spent id is not sent again, and the visitor is asked to verify", async (t) => {
  const { page, widget, id } = await sendOnce(t);
  await server.verify(id);
  await page.getByLabel("Name").press("Enter");
  await part(widget, "message").getByText("Verify that you are human").waitFor();
  assert.deepEqual([await sentIds(page), await stateOf(widget)], [[id], "idle"]);
});

test('with open="submit", a spent id brings a new puzzle, and the form is sent on', async (t) => {
  const { page, widget, id } = await sendOnce(t, 'open="submit"');
  await server.verify(id);
  await page.click("#send");
  await waitForState(widget, "solving");
  const next = await solve(widget);
  assert.deepEqual(await sentIds(page), [id, next]);
});

test("an optional widget does not hold a second submit", async (t) => {
  const { page, id } = await sendOnce(t, "optional");
  await page.route("**/status", () => {});
  await page.click("#send");
  assert.deepEqual(await sentIds(page), [id, id]);
});

for (const [fault, reply] of [["fails", (route) => route.fulfill({ status: 503 })], ["hangs", () => {}]]) {
  test(`the form is sent with its id when /status ${fault}`, async (t) => {
    const { page, id } = await sendOnce(t);
    await page.route("**/status", reply);
    await Promise.all([page.waitForRequest("**/status"), page.click("#send")]);
    await page.clock.runFor(3000);
    await page.waitForFunction(() => window.sent.length > 1, null, { polling: 50 });
    assert.deepEqual(await sentIds(page), [id, id]);
  });
}

test("a script that submits again after a check of its own is not held", async (t) => {
  const { page, widget } = await visit(t, form(), { before: pauseClock });
  await page.route("**/status", () => {});
  await page.evaluate(() => {
    const [form] = document.forms;
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      fetch(location.href).then(() => form.requestSubmit());
    }, { once: true });
  });
  const id = await solve(widget);
  await page.click("#send");
  assert.equal((await submittedFields(page))[FIELD], id);
});

test("execute() gives an unspent id again, and a new one in place of a spent one", async (t) => {
  const { widget } = await visit(t, form(tag('open="manual"')), { before: pauseClock });
  const execute = () => widget.evaluate((element) => element.execute());
  const [first] = await Promise.all([execute(), waitForState(widget, "solving").then(() => solve(widget))]);
  assert.equal(await execute(), first);
  await server.verify(first);
  const [second] = await Promise.all([execute(), waitForState(widget, "solving").then(() => solve(widget))]);
  assert.equal((await server.verify(second)).success, true);
});

test("an id that died while the tab was away is dropped on return", async (t) => {
  const { page, widget } = await visit(t);
  await server.verify(await solve(widget));
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await waitForState(widget, "idle");
  assert.equal(await valueOf(widget), "");
});

for (const [how, leave] of [["a submit", () => document.querySelector("#send").click()], ["form.submit()", () => document.forms[0].submit()]]) {
  for (const [isSpent, expected] of [[true, "idle"], [false, "verified"]]) {
    test(`going back after ${how} ${isSpent ? "drops a spent id" : "keeps an unspent id"}`, async (t) => {
      const { page, widget } = await visit(t, form(), { backForwardCache: true });
      const id = await solve(widget);
      // The driver loses hold of a page that comes from the back/forward cache, so the page reports.
      const report = new Promise((resolve) => site.route("/shown", ({ url }, response) => resolve(url, response.end())));
      await widget.evaluate((element) => {
        addEventListener("pagehide", () => {
          const { json } = Response.prototype;
          Response.prototype.json = function () {
            return json.call(this).finally(() => setTimeout(() => fetch(`/shown?${element.state}`)));
          };
        });
      });
      await page.evaluate(leave);
      await submittedFields(page);
      if (isSpent) await server.verify(id);
      await page.evaluate(() => history.back());
      assert.equal(await report, `/shown?${expected}`);
    });
  }
}
