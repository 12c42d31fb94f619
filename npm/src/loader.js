export const TAG = "sudoku-captcha";
const TIMEOUT_MS = 15_000;

/** @type {Map<string, Promise<void>>} The loads that are under way, by endpoint. */
const loads = new Map();
let failures = 0;
/** @type {{ createScriptURL(url: string): string } | undefined} */
let policy;

export const isDefined = () => !!customElements.get(TAG);

/** @type {typeof import("../types/index.js").loadWidget} */
export async function loadWidget(endpoint, { nonce } = {}) {
  if (typeof document === "undefined" || isDefined()) return;
  try {
    const url = scriptUrl(endpoint);
    if (!loads.has(url)) loads.set(url, load(url, nonce).finally(() => loads.delete(url)));
    await loads.get(url);
  } catch (cause) {
    const message = `Cannot load the widget: ${/** @type {Error} */ (cause).message}`;
    throw Object.assign(new Error(message, { cause }), { code: "load-failed" });
  }
}

/** @param {string} endpoint */
function scriptUrl(endpoint) {
  const url = endpoint && new URL(endpoint, document.baseURI);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error("the endpoint must be the service's http or https URL.");
  return `${url.origin}${url.pathname.replace(/\/+$/, "")}/widget.js`;
}

/**
 * @param {string} url
 * @param {string | undefined} nonce
 */
async function load(url, nonce) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  const timeout = new Promise((_, reject) => {
    timer = setTimeout(reject, TIMEOUT_MS, new Error(`${url} did not arrive within ${TIMEOUT_MS / 1000} s.`));
  });
  const defined = customElements.whenDefined(TAG);
  try {
    if (!failures) await Promise.race([defined, timeout, waitForPageScript(url)]);
    // A new URL gets past a request that hangs, and past a bad reply in the cache.
    if (!isDefined()) await Promise.race([defined, timeout, addScript(failures ? `${url}?retry=${failures}` : url, nonce)]);
    if (!isDefined()) throw new Error(`${url} is not the widget's script. Check the endpoint.`);
  } catch (error) {
    failures++;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Waits for the page's own tag for this URL, if it has one. A tag does not show that it has failed already, so the
 * wait also ends when the page has loaded.
 * @param {string} url
 */
async function waitForPageScript(url) {
  const script = [...document.querySelectorAll("script")].find(({ src }) => src.split("?")[0] === url);
  if (!script || document.readyState === "complete") return;
  await new Promise((resolve) => {
    script.addEventListener("error", resolve, { once: true });
    window.addEventListener("load", resolve, { once: true });
  });
}

/**
 * @param {string} url
 * @param {string | undefined} nonce
 */
function addScript(url, nonce) {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = trustedUrl(url);
    script.nonce = nonce ?? /** @type {HTMLScriptElement | null} */ (document.querySelector("script[nonce]"))?.nonce ?? "";
    script.onload = resolve;
    script.onerror = () => {
      script.remove();
      reject(new Error(`${url} failed. Check the service, the endpoint and script-src.`));
    };
    document.head.append(script);
  });
}

/**
 * Where a page requires Trusted Types, a script's URL must come from a policy.
 * @param {string} url
 */
function trustedUrl(url) {
  try {
    policy ??= /** @type {any} */ (window).trustedTypes?.createPolicy(TAG, { createScriptURL: String });
  } catch {
    // The page does not allow our policy's name. Its default policy may still accept the URL.
  }
  return policy?.createScriptURL(url) ?? url;
}
