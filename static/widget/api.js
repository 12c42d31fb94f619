import { ROOT, VERSION } from "./built.js";

/**
 * @typedef {{ algorithm: string, seed: string, iterations: number, parts: number, difficulty: number }} Work
 * @typedef {{ token: string, kind: string, expires_in: number, work: Work | null, no_puzzle?: boolean, wait?: number }} Challenge
 * @typedef {Error & { code?: string, retryAfter?: number }} Failure
 */

const TIMEOUT_MS = 30_000;
/** Short, because a form may be waiting for the reply. */
const STATUS_TIMEOUT_MS = 3000;

let failedImports = 0;

// `currentScript` is set only while the script first runs, and never in a module.
const scriptUrl = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src;

/**
 * @param {string} code
 * @param {string} message
 * @param {number} [retryAfter] Seconds.
 * @returns {Failure}
 */
export const createFailure = (code, message, retryAfter) => Object.assign(new Error(message), { code, retryAfter });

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
    throw createFailure("no-endpoint", "Set the endpoint attribute to the service's address.");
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
  async load(name) {
    // Browsers remember a failed import, so a retry needs a different URL.
    return import(/* webpackIgnore: true */ /* @vite-ignore */ `${this.fileUrl(name)}#${failedImports}`).catch((error) => {
      failedImports++;
      throw error;
    });
  }

  /**
   * @param {string} method
   * @param {AbortSignal} signal
   * @returns {Promise<Challenge>}
   */
  challenge(method, signal) {
    /** @type {Record<string, string | undefined>} */
    const body = { method };
    for (const name of ["sitekey", "action", "cdata"]) body[name] = this.#element.getAttribute(name) || undefined;
    return this.#post("challenge", body, signal);
  }

  /**
   * @param {{ token: string, solution?: unknown, work?: number[] }} body
   * @param {AbortSignal} signal
   * @returns {Promise<{ verification_id: string, expires_in: number }>}
   */
  answer(body, signal) {
    return this.#post("answer", body, signal);
  }

  /**
   * @param {string} id
   * @param {AbortSignal} signal
   * @returns {Promise<{ live: boolean }>}
   */
  status(id, signal) {
    return this.#post("status", { verification_id: id }, signal, STATUS_TIMEOUT_MS);
  }

  /**
   * @param {string} path
   * @param {object} body
   * @param {AbortSignal} signal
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
    const code = reply?.error?.code ?? (response?.status === 429 ? "rate-limited" : navigator.onLine ? "unavailable" : "offline");
    const message = reply?.error?.message ?? `No answer from ${url}. Check the service, endpoint and connect-src.`;
    throw createFailure(code, message, Number(response?.headers.get("Retry-After")) || undefined);
  }
}
