import assert from "node:assert/strict";
import { after } from "node:test";
import { startBrowser } from "./browser.js";
import { readPuzzle } from "./pixels.js";
import { startServer } from "./server.js";
import { startSite } from "./site.js";

export { readPuzzle, startServer, startSite };
export { SECRET, SITEKEY } from "./server.js";

export const FIELD = "sudoku-captcha-response";

/** The HTML of a sign-up form around `widget`. */
export const form = (widget = "<sudoku-captcha></sudoku-captcha>", attributes = "") =>
  `<form method="post" action="/submit" ${attributes}>
    <p><label>Name <input name="name" value="Ada"></label></p>
    ${widget}
    <p><button id="send" name="intent" value="join">Sign up</button></p>
  </form>`;

export const withHelp = form('<sudoku-captcha help-url="/contact"></sudoku-captcha>');

/** Options for a page that a managed site takes for calm. By default the browser calls itself Headless, and gets the puzzle. */
export const CALM = { userAgent: "Mozilla/5.0 (X11; Linux x86_64) Chrome/150.0.0.0 Safari/537.36" };

/** Starts a server, a site and the browser for one test file, and stops them after it. */
export async function setUp(config, browserOptions) {
  const server = await startServer(config);
  const site = await startSite();
  const browser = await startBrowser(browserOptions);
  after(() => Promise.all([browser.close(), server.stop(), site.stop()]));

  /** A page in a fresh profile. An uncaught error in it fails the test; `page.logs` has its console. */
  async function newPage(t, { backForwardCache, ...options } = {}) {
    const ownBrowser = backForwardCache && (await startBrowser({ backForwardCache }));
    const context = await (ownBrowser || browser).newContext({ locale: "en-US", viewport: { width: 800, height: 900 }, ...options });
    context.setDefaultTimeout(60_000);
    const page = Object.assign(await context.newPage(), { logs: [], openCalls: new Set() });
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.stack));
    page.on("console", (message) => page.logs.push(message.text()));
    page.on("request", (request) => /\/(challenge|answer|status)$/.test(request.url()) && page.openCalls.add(request));
    page.on("domcontentloaded", () => page.openCalls.clear());
    t.after(async () => {
      await (ownBrowser || context).close();
      assert.deepEqual(errors, []);
    });
    return page;
  }

  /**
   * Opens a page of the site that has `body` and the widget's script.
   * `config` starts a separate server for this test, and `before(page)` runs before the page loads.
   */
  async function visit(t, body = form(), { config: ownConfig, script, head = "", lang = "en", headers, host = "localhost", before, ...options } = {}) {
    const service = ownConfig ? await startServer(ownConfig) : server;
    if (ownConfig) t.after(service.stop);
    const page = await newPage(t, options);
    await before?.(page);
    const html = `<!doctype html><html lang="${lang}"><title>Sign up</title><meta name="viewport" content="width=device-width">
      ${script ?? `<script src="${service.url}/widget.js" defer></script>`}${head}<main>${body}</main>`;
    await page.goto(site.serve(html, headers).replace("localhost", host));
    return { page, widget: page.locator("sudoku-captcha").first(), server: service };
  }

  return { server, site, browser, newPage, visit };
}

/** Stops the page's clock and timers. From then on only `page.clock` moves them. */
export async function pauseClock(page) {
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
}

export const part = (widget, name) => widget.locator(`[part="${name}"]`);
export const valueOf = (widget) => widget.evaluate((element) => element.value);
export const messageOf = (widget) => part(widget, "message").textContent();
export const stateOf = (widget) => widget.evaluate((element) => element.state);

/** Runs in the page. */
const reachState = (element, wanted) => new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error(`Waited for "${wanted}", but it is "${element.state}"`)), 60_000);
  const check = () => element.state === wanted && resolve();
  element.addEventListener("statechange", check);
  check();
});

export const waitForState = (widget, state) => widget.evaluate(reachState, state);

/** Waits for a state, and then evaluates `source` in the same call, since a call to the page costs far more than its code. */
const whenInState = (widget, state, source) =>
  widget.evaluate(new Function("element", `return (${reachState})(element, "${state}").then(() => ${source})`));

export async function start(widget) {
  await part(widget, "start").click();
  await waitForState(widget, "solving");
}

export async function failToStart(widget) {
  await part(widget, "start").click();
  await waitForState(widget, "error");
}

/** Runs in the page, which is many times quicker than moving the mouse. */
const clickAll = ({ shadowRoot }, selectors) => selectors.forEach((selector) => shadowRoot.querySelector(selector).click());

/** Enters the right solution of the open puzzle, without sending it. */
export const fill = (widget) => whenInState(widget, "solving", `(${clickAll})(element, (${readPuzzle})(element))`);

/** Solves the widget, starting it if need be, and returns the id. */
export async function solve(widget) {
  if (!["loading", "solving"].includes(await stateOf(widget))) await part(widget, "start").click();
  await fill(widget);
  await part(widget, "submit").click();
  return whenInState(widget, "verified", "element.value");
}

/** The right value of each blank of the open sudoku. */
export async function solutionOf(widget) {
  const numbers = (await widget.evaluate(readPuzzle)).map((selector) => Number(selector.match(/\d+/)[0]));
  return new Map(numbers.flatMap((cell, index) => (index % 2 ? [] : [[cell, numbers[index + 1]]])));
}

/** The blank that the next symbol goes into. */
export const currentCell = async (widget) => Number(await widget.locator("[aria-current]").getAttribute("data-cell"));

/** The value in each filled blank, as a screen reader hears it in English. */
export const entriesOf = (widget) =>
  widget.getByLabel(/^Row.*Symbol/).evaluateAll((cells) =>
    Object.fromEntries(cells.map((cell) => [cell.dataset.cell, Number(cell.ariaLabel.match(/Symbol (\d)/)[1])])),
  );

export const pictureOf = (widget) => part(widget, "board").locator("canvas").first().evaluate((canvas) => canvas.toDataURL());

/** Answers the open sudoku wrongly, and waits for the next one. */
export async function answerWrongly(widget) {
  await widget.evaluate(clickAll, Array(await widget.locator("[data-cell]").count()).fill('[data-value="1"]'));
  await part(widget, "submit").click();
  await waitForState(widget, "solving");
}

/** The form fields that the site's back end received. */
export const submittedFields = async (page) => JSON.parse(await page.locator("#sent").textContent());

/** Records the widget's events from now on. The returned function lists them. */
export async function recordEvents(widget) {
  const events = await widget.evaluateHandle((element) => {
    const seen = [];
    for (const type of ["input", "change", "verified", "expired", "statechange", "error"]) {
      element.addEventListener(type, ({ detail }) => seen.push([type, detail?.state ?? detail?.code].filter(Boolean).join(" ")));
    }
    return seen;
  });
  return () => events.jsonValue();
}

/** Lays the fields that `change(challenge)` returns over each real challenge. */
export const changeChallenges = (page, change) =>
  page.route("**/challenge", async (route) => {
    const response = await route.fetch();
    const challenge = await response.json();
    await route.fulfill({ response, json: { ...challenge, ...change(challenge) } });
  });

/** The widest that a reference can be. */
export const REF = "WWWWWWWW";

/** Answers the next request for a challenge with an HTTP error that asks for a wait of 45 seconds. Without a `ref`, it is a proxy's. The widget shows a 500 at once, and retries a higher status. */
export function refuseChallenge(page, status, ref, limit) {
  const json = ref && { error: { code: "rate-limited", message: "Too many requests.", ref, limit } };
  const headers = { "retry-after": "45", "access-control-expose-headers": "retry-after" };
  return page.route("**/challenge", (route) => route.fulfill({ status, headers, json }), { times: 1 });
}

/** Lists the page's requests for a challenge in `page.asked`, as their methods, with "+receipt" for those that carry one. */
export function recordChallenges(page) {
  page.asked = [];
  page.on("request", (request) => {
    const body = request.url().endsWith("/challenge") && request.postDataJSON();
    if (body) page.asked.push(body.method + (body.receipt ? "+receipt" : ""));
  });
}

/** Runs the page's clock on, and returns once the requests made until then have been seen. */
export async function settle(page, ms = 1000) {
  await page.clock.runFor(ms);
  await page.evaluate(() => fetch("/favicon.ico").then(() => {}));
}

/**
 * Moves the page's clock on in steps, until the widget is in a state. Each step waits for the service's replies, so that
 * a slow machine does not run into the widget's timeouts. Only `delayReply` may hold a reply meanwhile.
 */
export async function runUntil(page, widget, state) {
  for (let steps = 0; (await stateOf(widget)) !== state; steps++) {
    assert.ok(steps < 500, `Waited for "${state}"`);
    for (const call of page.openCalls) await call.response().then(() => page.openCalls.delete(call));
    await page.clock.runFor(500);
  }
}

/** Delays the next reply from a route. `arrived` resolves once the server has replied, and `release()` passes it to the page. */
export async function delayReply(page, path) {
  let arrive;
  const arrived = new Promise((resolve) => (arrive = resolve));
  await page.route(`**${path}`, async (route) => {
    page.openCalls.delete(route.request());
    arrive({ route, response: await route.fetch() });
  }, { times: 1 });
  return { arrived, release: () => arrived.then(({ route, response }) => route.fulfill({ response })) };
}
