// Earns a pass with the widget, and then reloads the page, which is at the URL that the visitor asked for.

/** @import { SudokuCaptchaElement } from "../../npm/types/element.js" */
import { Tabs } from "./tabs.js";

const TIMEOUT_MS = 20_000;

const check = /** @type {HTMLElement} */ (document.getElementById("check"));
const message = /** @type {HTMLElement} */ (document.getElementById("message"));
/** The page's strings and settings. `resend` is there only if the refused request was a form. */
const data = /** @type {Record<string, string>} */ (check.dataset);
/** In sessionStorage: when this tab last left this site's page by its own reload. The number is the format version. */
const RELOADED_AT = `sudoku-captcha-gate:1:reloaded:${data.sitekey}`;
const button = Object.assign(document.createElement("button"), { className: "button primary" });
const widget = /** @type {SudokuCaptchaElement} */ (document.createElement("sudoku-captcha"));
const tabs = new Tabs(`sudoku-captcha-gate:${data.sitekey}`, () => goOnIfPassed().catch(() => {}));
let hasPassed = false;

/**
 * Shows a message in the widget's place, with a button if there is something to do.
 * @param {string} text
 * @param {string} [label]
 * @param {() => void} [action]
 */
function say(text, label = "", action) {
  const hadFocus = check.contains(document.activeElement);
  widget.remove();
  message.textContent = text;
  if (!action) return button.remove();
  button.textContent = label;
  // A double click must not send a form twice.
  button.onclick = ({ detail }) => detail < 2 && action();
  check.append(button);
  if (hadFocus) button.focus();
}

/**
 * Nothing more happens until the visitor acts, so no fault can cause a loop.
 * @param {string} text
 * @param {string} [ref] The reference, if the service gave one.
 */
function stop(text, ref) {
  tabs.endTurn();
  if (!hasPassed) say(ref ? `${text} ${data.reference.replace("{ref}", ref)}` : text, data.retry, () => run(start));
}

/**
 * Stops a visitor who has passed and is still not admitted. The service logs that, and gives a reference.
 * @param {string} text
 */
async function stopUnaccepted(text) {
  const report = await callService("done", { method: "POST" }).catch((error) => error);
  stop(text, report.ref);
}

/** @param {() => Promise<unknown>} step */
const run = (step) => step().catch((error) => stop(error.status < 500 ? data.failed : data.unavailable, error.ref));

/**
 * Gives the reply's JSON. A refusal is thrown, with its `status`, `code` and `ref`.
 * @param {string} route
 * @param {RequestInit} [request]
 */
async function callService(route, request) {
  const reply = await fetch(`${data.root}gate/${data.sitekey}/${route}`, { ...request, signal: AbortSignal.timeout?.(TIMEOUT_MS) });
  const body = reply.status === 204 ? {} : await reply.json();
  if (!reply.ok) throw Object.assign(new Error(), body.error, { status: reply.status });
  return body;
}

/** @returns {Promise<boolean>} The service is asked, since no script can read the cookie. */
const hasPass = async () => (await callService("pass")).has_pass;

async function goOnIfPassed() {
  if (!hasPassed && (await hasPass())) goOn();
  return hasPassed;
}

function goOn() {
  if (hasPassed) return;
  hasPassed = true;
  if (!data.resend) return reload();
  tabs.endTurn();
  // A script's reload counts as this site's own request, so another site's form is left to the browser's reload button.
  const isOwnForm = document.referrer.startsWith(`${location.origin}/`);
  say(data.verified, data.resend, isOwnForm ? reload : undefined);
}

function reload() {
  addEventListener("pagehide", () => withStorage(() => sessionStorage.setItem(RELOADED_AT, `${Date.now()}`)));
  location.reload();
}

/** @type {<T>(use: () => T) => T | undefined} Gives nothing if storage is blocked. */
const withStorage = (use) => {
  try {
    return use();
  } catch {
    return undefined;
  }
};

/** Whether the gate has refused the very reload that followed a pass. */
async function isRefusedAgain() {
  const reloadedAt = withStorage(() => Number(sessionStorage.getItem(RELOADED_AT)));
  // `pagehide` fires after the next page's navigation has begun, so only that page began before the stored time.
  if (reloadedAt !== undefined) return reloadedAt >= Math.floor(performance.timeOrigin);
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return navigation?.type === "reload" && hasPass();
}

/** Neither sign proves that cookies are refused, so this is asked only once the cookie has gone missing. */
const seemsToRefuseCookies = () => !navigator.cookieEnabled || !withStorage(() => sessionStorage);

/** @returns {Promise<void>} */
async function start() {
  say("");
  await tabs.takeTurn((goAhead) => hasPassed || say(data.otherTab, data.here, goAhead));
  if (await goOnIfPassed()) return;
  if (widget.value) return redeem(widget.value);
  if (!customElements.get("sudoku-captcha")) return say(data.unavailable, data.retry, data.resend ? undefined : () => location.reload());
  say("");
  check.append(widget);
  // The widget shows its own errors, and lets the visitor try again.
  widget.execute().catch(() => {});
}

/** @param {string} id */
async function redeem(id) {
  try {
    await callService("pass", { method: "POST", body: JSON.stringify({ verification_id: id }) });
  } catch (/** @type {any} */ error) {
    // After a failure of the network or the service, the id may still be good.
    if (error.status < 500) widget.reset();
    if (error.code === "puzzle-required") return start();
    throw error;
  }
  tabs.announcePass();
  if (await goOnIfPassed()) return;
  widget.reset();
  await stopUnaccepted(seemsToRefuseCookies() ? data.cookies : data.unaccepted);
}

for (const [name, value] of Object.entries({ sitekey: data.sitekey, endpoint: data.root, action: "gate" })) widget.setAttribute(name, value);
widget.addEventListener("verified", () => run(() => redeem(widget.value)));
// A tab whose puzzle is closed, too old or refused must not keep the others waiting.
widget.addEventListener("statechange", () => ["idle", "expired", "error"].includes(widget.state) && tabs.endTurn());

check.classList.add("started");
run(async () => ((await isRefusedAgain()) ? stopUnaccepted(data.unaccepted) : start()));
