// Keeps the widget, the snippets and the address bar in step with the options.

import { appearance, configSnippet, htmlSnippet, showCode, verifySnippet } from "./snippets.js";

/** @typedef {import("./snippets.js").Options} Options */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const signup = /** @type {HTMLFormElement} */ (byId("signup"));
const form = /** @type {HTMLFormElement} */ (byId("options"));
const firstSite = byId("steps").dataset;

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
  for (const option of /** @type {HTMLSelectElement} */ (form.elements.namedItem("lang")).options) {
    const tag = option.value;
    const name = new Intl.DisplayNames([tag], { type: "language" }).of(tag) ?? tag;
    option.text = name[0].toLocaleUpperCase(tag) + name.slice(1);
    option.lang = tag;
  }
}

/** @param {Options} options */
function apply(options) {
  // A request cannot choose its puzzle, so the demo has a site key for each combination.
  const sitekey = `demo.${options.puzzle}.${options.symbols}.${options.distortion}`;
  const widget = document.createElement("sudoku-captcha");
  for (const [name, value] of [["sitekey", sitekey], ["action", "signup"], ...appearance(options)]) {
    widget.setAttribute(name, value);
  }
  byId("captcha").replaceChildren(widget);
  /** @type {HTMLInputElement} */ (signup.elements.namedItem("sitekey")).value = sitekey;
  signup.dataset.theme = options.theme;

  showCode(byId("html-snippet"), htmlSnippet(firstSite.sitekey ?? "", options));
  showCode(byId("verify-snippet"), verifySnippet(firstSite.trialSecret));
  showCode(byId("config-snippet"), configSnippet(options));
}

/** @param {Element} button */
async function copy(button) {
  const snippet = /** @type {HTMLElement} */ (button.nextElementSibling);
  let outcome = "Copied";
  try {
    await navigator.clipboard.writeText(snippet.textContent ?? "");
  } catch {
    // A page on plain HTTP has no clipboard.
    getSelection()?.selectAllChildren(snippet);
    outcome = "Selected";
  }
  button.textContent = byId("copied").textContent = outcome;
  setTimeout(() => {
    button.textContent = "Copy";
    byId("copied").textContent = "";
  }, 2000);
}

form.onchange = () => {
  const options = readOptions();
  history.replaceState(null, "", `?${new URLSearchParams(options)}`);
  apply(options);
};
for (const button of document.querySelectorAll(".copy")) button.addEventListener("click", () => copy(button));

byId("trial").hidden = !firstSite.trialSecret;
nameLanguages();
restoreOptions();
apply(readOptions());
