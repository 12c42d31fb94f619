/* global ROOT, VERSION, importUrl */
import { endVisit, visitFor } from "./visit.js";

/**
 * @typedef {{ algorithm: string, seed: string, iterations: number, parts: number, difficulty: number }} Work
 * @typedef {{ token: string, kind: string, expires_in: number, work: Work | null, no_puzzle?: boolean, wait?: number }} Challenge
 * @typedef {Error & { code?: string, retryAfter?: number, ref?: string, isShed?: boolean }} Failure
 */

const TIMEOUT_MS = 30_000;
/** For requests that a visitor can do without, since a form may be waiting. */
const SHORT_TIMEOUT_MS = 3000;

/** A busy service sheds requests, so a challenge is retried this many times, about this far apart. */
const SHED_RETRIES = 5;
const SHED_RETRY_MS = 600;

let failedImports = 0;

// `currentScript` is set only while the script first runs, and never in a module.
const scriptUrl = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src;

/**
 * @param {string} code
 * @param {string} message
 * @param {Partial<Failure>} [details]
 * @returns {Failure}
 */
export const createFailure = (code, message, details) => Object.assign(new Error(message), { code, ...details });

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Calls the service, with the endpoint and site key of one element. */
export class Service {
  #element;

  /** @param {Element} element */
  constructor(element) {
    this.#element = element;
  }

  /** @param {string} path */
  #url(path) {
    const endpoint = this.#element.getAttribute("endpoint");
    if (endpoint) return new URL(endpoint.replace(/\/*$/, "/") + path, document.baseURI).href;
    // A doubled slash, as in /recaptcha//api.js, would count as a folder on the way up.
    if (scriptUrl) return new URL(ROOT + path, scriptUrl.replace(/\b\/+/g, "/")).href;
    throw createFailure("no-endpoint", "Set the endpoint attribute.");
  }

  /**
   * The URL of a file that is loaded on demand: a translation, or a script in lazy/.
   * @param {string} name
   */
  fileUrl(name) {
    return this.#url(`widget/${name}?v=${VERSION}`);
  }

  /**
   * Imports a file from lazy/.
   * @param {string} name
   */
  load(name) {
    // Browsers remember a failed import, so a retry needs a different URL.
    return importUrl(`${this.fileUrl(name)}#${failedImports}`).catch((error) => {
      failedImports++;
      throw error;
    });
  }

  /**
   * @param {string} method
   * @param {AbortSignal} signal
   * @returns {Promise<Challenge>} For the method "silent", undefined if the visitor needs a puzzle.
   */
  async challenge(method, signal, retries = SHED_RETRIES) {
    signal.throwIfAborted();
    const { receipt } = this;
    const visit = visitFor(this.#element, this.#site + this.#element.getAttribute("action"));
    /** @type {Record<string, unknown>} */
    const body = { method, receipt, again: visit.challenges++ > 0 || undefined };
    for (const name of ["sitekey", "action", "cdata"]) body[name] = this.#element.getAttribute(name) || undefined;
    const challenge = await this.#post("challenge", body, signal).catch(async (error) => {
      // A request that we cancel still counts, since the service carries out what has reached it.
      signal.throwIfAborted();
      visit.challenges--;
      if (retries && error.isShed) {
        await sleep(SHED_RETRY_MS * (0.5 + Math.random()));
        return this.challenge(method, signal, retries - 1);
      }
      if (error.code !== "puzzle-required") throw error;
    });
    // The receipt is now spent or known to be bad. Another widget may have stored a newer one.
    if (receipt === this.receipt) this.#withStorage((key) => sessionStorage.removeItem(key));
    return challenge;
  }

  /**
   * @param {{ token: string, solution?: unknown, work?: number[] }} body
   * @param {AbortSignal} signal
   * @returns {Promise<{ verification_id: string, expires_in: number }>}
   */
  async answer(body, signal) {
    const reply = await this.#post("answer", { sitekey: this.#element.getAttribute("sitekey") ?? "", ...body }, signal);
    endVisit(this.#element);
    if (reply.receipt) this.#withStorage((key) => (sessionStorage[key] = reply.receipt));
    return reply;
  }

  /** @returns {string | undefined} Proof of a recent pass in this tab, on a site that sets `remember`. */
  get receipt() {
    return this.#withStorage((key) => sessionStorage[key]);
  }

  get #site() {
    return `${this.#url("")}:${this.#element.getAttribute("sitekey") ?? ""}`;
  }

  /** @param {(key: string) => any} use Gets the receipt's key, whose number is its format version. */
  #withStorage(use) {
    try {
      return use(`sudoku-captcha:1:${this.#site}`);
    } catch {
      // With blocked or full storage, the visitor just gets the next puzzle.
    }
  }

  /**
   * @param {string} id
   * @param {AbortSignal} signal
   * @returns {Promise<{ live: boolean }>}
   */
  status(id, signal) {
    return this.#post("status", { verification_id: id }, signal, SHORT_TIMEOUT_MS);
  }

  /**
   * @param {string} path
   * @param {object} body
   * @param {AbortSignal} signal
   * @returns {Promise<any>}
   */
  async #post(path, body, signal, timeoutMs = TIMEOUT_MS) {
    signal.throwIfAborted();
    const url = this.#url(path);
    const request = new AbortController();
    const abort = () => request.abort();
    const timer = setTimeout(abort, timeoutMs);
    signal.addEventListener("abort", abort);
    // A string body is sent as text/plain, which needs no CORS preflight.
    // Cookies go only to the page's own origin, where the service may be mounted behind a login.
    const response = await fetch(url, { method: "POST", body: JSON.stringify(body), signal: request.signal }).catch(() => {});
    const reply = await response?.json().catch(() => {});
    clearTimeout(timer);
    signal.throwIfAborted();

    if (response?.ok && (reply?.token ?? reply?.verification_id ?? reply?.live) != null) return reply;
    // An error from a proxy has a status, but not our JSON.
    const { code, message, ref } = reply?.error ?? {};
    throw createFailure(
      code ?? (response?.status === 429 ? "rate-limited" : navigator.onLine ? "unavailable" : "offline"),
      message ?? `No answer from ${url}. Check the service, endpoint and connect-src.`,
      { retryAfter: Number(response?.headers.get("Retry-After")) || undefined, ref, isShed: code === "unavailable" },
    );
  }
}
