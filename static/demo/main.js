// Keeps the widget, the snippets and the address bar in step with the options.

import { byId, enableCopyButtons, showCode } from "./code.js";
import { configSnippet, htmlSnippet, newSiteSnippet, verifySnippet } from "./snippets.js";

/** @typedef {import("./snippets.js").Options} Options */

const signup = /** @type {HTMLFormElement} */ (byId("signup"));
const form = /** @type {HTMLFormElement} */ (byId("options"));
const widget = document.createElement("sudoku-captcha");
const steps = byId("steps").dataset;
/** @type {Record<string, string> | null} By site key. Null once a site is configured. */
const trialSecrets = JSON.parse(steps.trialSecrets ?? "null");

/** Sets the form from the URL's query, ignoring values that the form does not offer. */
function restoreOptions() {
  const query = new URLSearchParams(location.search);
  for (const input of form.querySelectorAll("input")) {
    if (query.get(input.name) === input.value) input.checked = true;
  }
  for (const select of form.querySelectorAll("select")) {
    const option = [...select.options].find(({ value }) => value === query.get(select.name));
    if (option) option.selected = true;
  }
}

function readOptions() {
  return /** @type {Options} */ (Object.fromEntries(new FormData(form)));
}

/** Labels each language in that language, such as "Deutsch". */
function nameLanguages() {
  for (const option of form.querySelectorAll("option")) {
    const tag = option.lang;
    if (!tag) continue;
    const name = new Intl.DisplayNames([tag], { type: "language" }).of(tag) ?? tag;
    option.text = name[0].toLocaleUpperCase(tag) + name.slice(1);
  }
}

/** @param {Options} options */
function apply(options) {
  // A request cannot choose its puzzle, so the demo has a site key for each combination.
  const isManaged = options.mode === "managed";
  const sitekey = `demo.${options.puzzle}.${options.symbols}.${options.distortion}${isManaged ? ".managed" : ""}`;
  widget.toggleAttribute("auto", isManaged);
  // The widget starts afresh only if its key changes, so it keeps a pass or an open puzzle otherwise.
  for (const [name, value] of Object.entries({ sitekey, action: "signup", theme: options.theme, lang: options.lang })) {
    if (value === "auto") widget.removeAttribute(name);
    else widget.setAttribute(name, value);
  }
  /** @type {HTMLInputElement} */ (signup.elements.namedItem("sitekey")).value = sitekey;
  signup.dataset.theme = options.theme;

  showCode("html-snippet", htmlSnippet(options, trialSecrets ? sitekey : steps.sitekey));
  showCode("verify-snippet", verifySnippet(trialSecrets?.[sitekey]));
  if (trialSecrets) showCode("new-site-snippet", newSiteSnippet(options));
  else showCode("config-snippet", configSnippet(options));
}

const saveOptions = () => history.replaceState(null, "", `?${new URLSearchParams(readOptions())}`);

form.onchange = () => {
  saveOptions();
  apply(readOptions());
};

enableCopyButtons();
nameLanguages();
restoreOptions();
// The page that follows a trial tells from the query that its reader has just made a site.
if (trialSecrets) saveOptions();
apply(readOptions());
byId("captcha").replaceChildren(widget);
