// Starts and ends blocks and "under attack".

import { scopeOf, titleOf } from "./in-force.js";
import { call, messageOf } from "./api.js";
import { byId } from "./code.js";
import { dialogById, html, inputById, onClick, onSubmit } from "./dom.js";
import { networkName } from "./format.js";
import { render } from "./render.js";
import { findSite, siteLabel } from "./sites.js";

/** @typedef {import("./types.js").Measure} Measure */

const TOAST_MS = 8000;

const FORMS = {
  blocks: {
    title: "Block a network",
    note: "Everyone in it is refused, people as well as bots, until the time is up or you undo it.",
    submit: "Block",
  },
  attacks: {
    title: "Under attack",
    note: "Everyone gets the puzzle and more work, with no silent or remembered passes, until the time is up or you undo it.",
    submit: "Turn on",
  },
};

const dialog = dialogById("action");
const network = inputById("network");
const submit = byId("action-submit");

/** @type {keyof typeof FORMS} */
let kind = "blocks";
/** Counts how often the dialog has opened, so that a late reply leaves a later dialog alone. */
let opening = 0;
let toastTimer = 0;

/** @param {unknown} error */
const codeOf = (error) => (error instanceof Error && "code" in error ? error.code : undefined);

/** @param {string} text */
function toast(text) {
  render("toast", html("p", {}, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => render("toast"), TOAST_MS);
}

/**
 * @param {keyof typeof FORMS} chosenKind
 * @param {{ chosen: string, others: string[] }} sites
 */
function open(chosenKind, { chosen, others }, chosenNetwork = "") {
  kind = chosenKind;
  opening++;
  dialog.querySelector("form")?.reset();
  render("action-title", FORMS[kind].title);
  render("action-note", FORMS[kind].note);
  render("action-submit", FORMS[kind].submit);
  render("action-error");
  submit.ariaDisabled = null;
  // The outcome of a test key is fixed.
  const keys = [...new Set([chosen, ...others])].filter((key) => findSite(key) && findSite(key)?.kind !== "test");
  render("scope", ...["", ...keys].map((key) => html("option", { value: key }, siteLabel(key))));
  inputById("scope").value = keys.includes(chosen) ? chosen : "";
  network.value = chosenNetwork;
  byId("network-field").hidden = network.disabled = kind === "attacks";
  dialog.showModal();
}

async function start() {
  const body = { seconds: Number(inputById("seconds").value), site: inputById("scope").value || undefined };
  const own = opening;
  render("action-error");
  try {
    /** @type {Measure} */
    const measure = await call("POST", kind, kind === "blocks" ? { ...body, network: network.value.trim() } : body);
    if (own === opening) dialog.close();
    toast(`${titleOf(measure)} on ${scopeOf(measure)}.`);
  } catch (error) {
    if (codeOf(error) === "not-saved") {
      // The change holds all the same, so there is nothing to try again.
      if (own === opening) dialog.close();
      toast(messageOf(error));
    } else if (own === opening && dialog.open) render("action-error", messageOf(error));
    else toast(`It may not have started. ${messageOf(error)}`);
  }
}

/** @param {string} path */
async function undo(path) {
  try {
    /** @type {Measure} */
    const measure = await call("DELETE", path);
    toast(`${measure.network ? `The block of ${networkName(measure.network)}` : "“Under attack”"} on ${scopeOf(measure)} has ended.`);
  } catch (error) {
    if (codeOf(error) === "not-saved") toast(messageOf(error));
    else toast(codeOf(error) === "not-found" ? "It had already ended." : `It was not undone. ${messageOf(error)}`);
  }
}

/**
 * @param {() => { chosen: string, others: string[] }} scopes The sites to offer, beside all.
 * @param {() => void} onChange
 */
export function enableMeasures(scopes, onChange) {
  /**
   * With Redis a change takes a second, in which another press sends nothing.
   * @param {Element} button
   * @param {() => Promise<void>} send
   */
  async function press(button, send) {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    await send();
    button.ariaDisabled = null;
    onChange();
  }

  byId("attack").onclick = () => open("attacks", scopes());
  onClick("data-block", (chosenNetwork) => open("blocks", scopes(), chosenNetwork));
  // By the second click of a double click, another block's button may have moved under the pointer.
  onClick("data-undo", (path, button, { detail: clicks }) => clicks < 2 && press(button, () => undo(path)));
  onSubmit("action-form", () => press(submit, start));
}
