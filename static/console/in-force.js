// The blocks and "under attack" that are in force, and the buttons that start and end them.

import { html } from "./dom.js";
import { duration, networkName } from "./format.js";
import { bold, folded, note, notice, snippet } from "./parts.js";
import { siteLabel } from "./sites.js";

/** @typedef {import("./types.js").Measure} Measure */

/** @param {Measure} measure */
const pathOf = ({ id, network }) => `${network ? "blocks" : "attacks"}/${encodeURIComponent(id)}`;

/** @param {Measure} measure */
export const scopeOf = ({ site }) => (site ? siteLabel(site) : "all sites");

/** @param {Measure} measure */
export const titleOf = ({ network }) => (network ? `${networkName(network)} is blocked` : "Under attack: everyone gets the puzzle");

/**
 * @param {string} network
 * @param {Measure} [block] The network's block, if it has one.
 */
export const blockButton = (network, block) => (block
  ? html("button", { class: "button compact danger", "data-undo": pathOf(block), "aria-label": `Unblock ${networkName(network)}`, title: `Ends the block on ${scopeOf(block)}` }, "Unblock")
  : html("button", { class: "button compact", "data-block": network, "aria-label": `Block ${networkName(network)}`, "aria-haspopup": "dialog" }, "Block"));

/**
 * @param {Measure[]} measures
 * @param {number} now By the service's clock.
 */
export function listInForce(measures, now) {
  const items = measures.map((measure) => {
    const title = [bold(titleOf(measure)), " ", html("span", { class: "muted" }, `on ${scopeOf(measure)} · ${duration(Date.parse(measure.until) - now)} left`)];
    const control = html("button", { class: "button compact", "data-undo": pathOf(measure), "aria-label": `Undo: ${titleOf(measure)} on ${scopeOf(measure)}` }, "Undo");
    return html("li", { "data-key": pathOf(measure) },
      notice("active", { title, control },
        html("details", {},
          html("summary", {}, "Make it last"),
          note("Put these lines into the config, and reload it."),
          snippet(measure.lines, "the lines that make it last"))));
  });
  return items.length > 0 && folded(html("ul", { class: "notices" }, ...items), items, 4);
}
