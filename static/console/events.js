// Single refusals.

import { allowOrBlock } from "./buttons.js";
import { html } from "./dom.js";
import { dateAndExactTime, networkName } from "./format.js";
import { card, code, folded, note } from "./parts.js";
import { siteLabel } from "./sites.js";

/** @typedef {import("./types.js").Refusal} Refusal */

/**
 * One refusal in full.
 * @param {Refusal} refusal
 */
export function facts({ ref, time, site, step, reason, rule, network, asn, country, hostname }) {
  const all = {
    Reference: code(ref),
    Time: dateAndExactTime(time),
    Site: site && siteLabel(site),
    Step: step,
    Reason: code(reason),
    Rule: rule,
    Network: network,
    Provider: asn,
    Country: country && networkName(country),
    Hostname: hostname,
  };
  const known = Object.entries(all).filter(([, value]) => value);
  return html("dl", { class: "facts" }, ...known.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}

/**
 * An allowance helps only a visitor who met a limit.
 * @param {Refusal} refusal
 */
export const remedy = ({ reason, network, site }) => reason === "rate-limited" && network && allowOrBlock(network, site);

/** @param {Refusal[]} refusals */
export function latestRefusals(refusals) {
  const items = refusals.map((refusal) =>
    html("li", { "data-key": refusal.ref },
      html("details", {},
        html("summary", {},
          html("time", { datetime: refusal.time }, dateAndExactTime(refusal.time)), " ",
          html("span", { class: "meaning" }, refusal.meaning), " ",
          html("span", { class: "muted" }, refusal.network), " ",
          code(refusal.ref)),
        facts(refusal),
        remedy(refusal))));
  return card("The latest refusals", items.length
    ? folded(html("ul", { class: "events" }, ...items), items, 8)
    : note("Nothing was refused in the last day."));
}
