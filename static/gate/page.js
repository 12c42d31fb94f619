// Earns a pass with the widget, and then reloads the page, which is at the URL that the visitor asked for.

/** @import { SudokuCaptchaElement } from "../../npm/types/element.js" */
import { Tabs } from "./tabs.js";

const TIMEOUT_MS = 20_000;
/** In sessionStorage: when this tab last left the page by its own reload. The number is the format version. */
const RELOADED_AT = "sudoku-captcha-gate:1:reloaded";

const check = /** @type {HTMLElement} */ (document.getElementById("check"));
const message = /** @type {HTMLElement} */ (document.getElementById("message"));
/** The page's strings and settings. `resend` is there only if the refused request was a form. */
const data = /** @type {Record<string, string>} */ (check.dataset);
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
 */
function stop(text) {
  tabs.endTurn();
  if (!hasPassed) say(text, data.retry, () => run(start));
}

/** @param {() => Promise<unknown>} step */
const run = (step) => step().catch(() => stop(data.unavailable));

/** @param {RequestInit} [request] */
const callService = (request) => fetch(`${data.root}gate/${data.sitekey}/pass`, { ...request, signal: AbortSignal.timeout?.(TIMEOUT_MS) });

/** @returns {Promise<boolean>} The service is asked, since no script can read the cookie. */
async function hasPass() {
  const reply = await callService();
  if (!reply.ok) throw new Error(`The service replied with status ${reply.status}.`);
  return (await reply.json()).has_pass;
}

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
  const reply = await callService({ method: "POST", body: JSON.stringify({ verification_id: id }) });
  if (reply.status >= 500) return stop(data.unavailable);
  if (reply.ok) tabs.announcePass();
  if (reply.ok && (await goOnIfPassed())) return;
  widget.reset();
  if (reply.ok) return stop(seemsToRefuseCookies() ? data.cookies : data.unaccepted);
  const { code, ref } = (await reply.json()).error;
  if (code === "puzzle-required") return start();
  stop(`${data.failed} ${ref ? data.reference.replace("{ref}", ref) : ""}`);
}

for (const [name, value] of Object.entries({ sitekey: data.sitekey, endpoint: data.root, action: "gate" })) widget.setAttribute(name, value);
widget.addEventListener("verified", () => run(() => redeem(widget.value)));
// A tab whose puzzle is closed, too old or refused must not keep the others waiting.
widget.addEventListener("statechange", () => ["idle", "expired", "error"].includes(widget.state) && tabs.endTurn());

run(async () => ((await isRefusedAgain()) ? stop(data.unaccepted) : start()));
