// The whole card is in view on small screens, and nothing in it moves while it is solved.

import assert from "node:assert/strict";
import { test } from "node:test";
import { REF, SITEKEY, answerWrongly, form, part, refuseChallenge, setUp, start, waitForState } from "./support/index.js";
import { VIEWPORTS } from "./support/pages.js";

const { visit, server } = await setUp({ limits: { no_puzzle_wait: 60, no_puzzle_work: 0.01 } }, { scrollbars: true });

/** A long page, on which the resting widget is at the lower edge of the screen. */
const longPage = (widget) => `<div style="height: calc(100vh - 130px)"></div>${form(widget)}<div style="height: 100vh"></div>`;

const PLACES = {
  async inline(t, options) {
    const visited = await visit(t, longPage('<sudoku-captcha help-url="/contact"></sudoku-captcha>'), options);
    await start(visited.widget);
    return visited;
  },
  async "in the dialog"(t, options) {
    const script = `<script src="${server.url}/recaptcha/api.js"></script>`;
    const visited = await visit(t, longPage(`<div class="g-recaptcha" data-sitekey="${SITEKEY}" data-size="invisible"></div>`), { script, ...options });
    await visited.page.locator("textarea").waitFor({ state: "attached" });
    await visited.page.evaluate(() => void window.grecaptcha.execute());
    await waitForState(visited.widget, "solving");
    return visited;
  },
};

/** The parts that are not wholly on the screen, and any box that has had to scroll or cut its content. */
const outOfView = (widget) =>
  widget.evaluate((element) => {
    const { clientWidth, clientHeight } = document.documentElement;
    const outside = [...element.shadowRoot.querySelectorAll("[part]")].filter((each) => {
      const { left, right, top, bottom, width } = each.getBoundingClientRect();
      return width && (left < 0 || top < -1 || right > clientWidth || bottom > clientHeight + 1);
    });
    const cut = [element.closest("dialog"), element.shadowRoot.querySelector(".texts")].filter((box) => box && box.scrollHeight > box.clientHeight + 1);
    return [...outside, ...cut].map((each) => each.cloneNode().outerHTML);
  });

/** Where everything that can be pressed is on the screen. */
const placesOf = (widget) =>
  widget.locator("[part=board], [part=choice], [part=erase], [part=submit], [part=refresh], [part=close], [part=no-puzzle]").evaluateAll((all) =>
    all.map((each) => [each.part, ...Object.values(each.getBoundingClientRect().toJSON()).map(Math.round)].join(" ")),
  );

async function turn(page, width, height) {
  await page.setViewportSize({ width, height });
  await page.waitForFunction((width) => innerWidth === width, width);
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
}

for (const viewport of VIEWPORTS) {
  for (const [place, open] of Object.entries(PLACES)) {
    test(`${place} at ${viewport.width}×${viewport.height}, all is in view and nothing moves`, async (t) => {
      const { page, widget } = await open(t, { viewport });
      assert.ok((await page.evaluate(() => document.documentElement.clientWidth)) < viewport.width, "the scrollbar shows");
      const press = (name) => part(widget, name).click();
      const pressAndWait = (name, state) => press(name).then(() => waitForState(widget, state));
      const places = await placesOf(widget);
      const card = await part(widget, "card").boundingBox();
      t.diagnostic(`The card is ${card.width}×${card.height} px.`);
      if (viewport.width < 400) assert.ok(card.height <= 450, `${card.height} px`);
      const [board, picker] = [await part(widget, "board").boundingBox(), await part(widget, "picker").boundingBox()];
      assert.ok(viewport.height < 400 ? picker.x >= board.x + board.width : picker.y >= board.y + board.height);

      for (const [step, act] of Object.entries({
        opened: () => {},
        entry: () => widget.locator('[data-value="1"]').click(),
        hint: () => press("submit"),
        clash: () => page.keyboard.type("1111"),
        miss: () => answerWrongly(widget),
        "second miss": () => answerWrongly(widget),
        example: () => press("example-toggle").then(() => part(widget, "example").waitFor()),
        "new puzzle": () => pressAndWait("refresh", "solving"),
      })) {
        await act();
        assert.deepEqual([await outOfView(widget), await placesOf(widget)], [[], places], step);
      }

      for (const [step, act] of Object.entries({
        limited: () => refuseChallenge(page, 429, REF, "no-puzzle").then(() => pressAndWait("no-puzzle", "error")),
        back: () => pressAndWait("back", "solving"),
        waiting: () => pressAndWait("no-puzzle", "working"),
        "back again": () => pressAndWait("back", "solving"),
      })) {
        await act();
        assert.deepEqual(await outOfView(widget), [], step);
      }
    });
  }
}

for (const puzzle of ["sudoku6", "match"]) {
  test(`${puzzle} is all in view on every screen`, async (t) => {
    const { page, widget } = await PLACES.inline(t, { config: { site: { puzzle } } });
    for (const viewport of VIEWPORTS) {
      await part(widget, "close").click();
      await page.setViewportSize(viewport);
      await start(widget);
      assert.deepEqual(await outOfView(widget), [], `${viewport.width}`);
    }
  });
}

for (const [place, open] of Object.entries(PLACES)) {
  test(`${place}, all stays in view when the phone is turned and turned back`, async (t) => {
    const { page, widget } = await open(t, { viewport: { width: 360, height: 640 }, hasTouch: true });
    await widget.locator('[data-value="1"]').tap();
    for (const [width, height] of [[640, 360], [360, 640]]) {
      await turn(page, width, height);
      assert.deepEqual(await outOfView(widget), [], `${width}`);
    }
  });
}

test("turning the phone does not bring back a visitor who has gone on to another field", async (t) => {
  const body = `${form()}<div style="height: 2000px"></div><input id="far">`;
  const { page, widget } = await visit(t, body, { viewport: { width: 360, height: 640 } });
  await start(widget);
  await page.click("#far");
  await turn(page, 640, 360);
  assert.ok((await widget.boundingBox()).y < -1000);
});

test("a site's own long wording makes room for itself", async (t) => {
  const strings = JSON.stringify({ sudoku: "Fill every blank with care. ".repeat(12) });
  const { widget } = await visit(t, form(`<sudoku-captcha strings='${strings}'></sudoku-captcha>`));
  await start(widget);
  const [row, text, board] = await Promise.all(["start", "instruction", "board"].map((name) => part(widget, name).boundingBox()));
  assert.ok(row.y + row.height <= text.y && text.y + text.height <= board.y);
});
