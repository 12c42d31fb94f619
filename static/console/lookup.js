// Finds a refusal by its reference, or explains what an address would get.

import { call, get, messageOf } from "./api.js";
import { allowOrBlock } from "./buttons.js";
import { html, inputById, onSubmit } from "./dom.js";
import { facts, remedy } from "./events.js";
import { bold, notice } from "./parts.js";
import { render } from "./render.js";
import { siteLabel } from "./sites.js";

/** @typedef {import("./dom.js").Child} Child */

const OUTCOMES = { puzzle: "would get the puzzle", silent: "would pass without a puzzle", refused: "would be refused" };

/**
 * @param {import("./parts.js").Level} level
 * @param {string} title
 * @param {Child[]} body
 */
const result = (level, title, ...body) => notice(level, { title: [bold(title)] }, ...body);

/** @param {string} ref */
async function findRefusal(ref) {
  /** @type {{ events: import("./types.js").Refusal[] }} */
  const { events } = await get("events", { ref });
  if (events.length) return events.map((event) => result(event.has_offer ? "active" : "error", event.meaning, facts(event), remedy(event)));
  return [result("warning", "No refusal has this reference.",
    html("p", {}, "A reference has 8 letters and digits, such as K7QM2XPD. Refusals are kept for a day, and in a flood only some of them are."))];
}

/**
 * @param {string} address
 * @param {string} chosenSite
 */
async function explain(address, chosenSite) {
  /** @type {import("./types.js").Explanation} */
  const { site, network, outcome, is_limited, lines } = await call("POST", "explain", { address, site: chosenSite || undefined });
  const isRefused = outcome === "refused";
  return [result(isRefused ? "error" : "good", `${address} ${OUTCOMES[outcome]} on ${siteLabel(site)}${is_limited && !isRefused ? ", after extra work" : ""}.`,
    html("ul", { class: "reasons" }, ...lines.map((line) => html("li", {}, line))),
    (is_limited || !isRefused) && allowOrBlock(network, chosenSite || null))];
}

let latest = 0;

/** @type {(() => Promise<Element[]>) | undefined} */
let question;

/** Also after a block or an allowance starts or ends, which may change what an address gets. */
export async function answerAgain() {
  const turn = ++latest;
  const found = await question?.().catch((error) => [result("warning", messageOf(error))]);
  if (turn === latest) render("found", ...(found ?? []));
}

export function forgetQuestion() {
  question = undefined;
}

/** @param {() => string} chosenSite */
export function enableLookup(chosenSite) {
  onSubmit("lookup", () => {
    const [text, site] = [inputById("query").value.trim(), chosenSite()];
    const isAddress = /\d\.\d|:.*:/.test(text);
    // A visitor may paste the widget's whole line, such as "Reference: K7QM2XPD".
    question = () => (isAddress ? explain(text, site) : findRefusal(text.replace(/^.*[:：]\s*/, "")));
    render("found");
    answerAgain();
  });
}
