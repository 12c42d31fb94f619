// The blocks and "under attack" that are in force, and the buttons that start and end them.

import { html } from "./dom.js";
import { duration, networkName } from "./format.js";
import { bold, folded, note, notice, snippet } from "./parts.js";
import { siteLabel } from "./sites.js";

/** @typedef {import("./types.js").Action} Action */

/** @param {Action} action */
const pathOf = ({ id, network }) => `${network ? "blocks" : "attacks"}/${encodeURIComponent(id)}`;

/** @param {Action} action */
export const scopeOf = ({ site }) => (site ? siteLabel(site) : "all sites");

/** @param {Action} action */
export const titleOf = ({ network }) => (network ? `${networkName(network)} is blocked` : "Under attack: everyone gets the puzzle");

/**
 * @param {string} network
 * @param {Action} [block] The network's block, if it has one.
 */
export const blockButton = (network, block) => (block
  ? html("button", { class: "button compact danger", "data-undo": pathOf(block), "aria-label": `Unblock ${networkName(network)}` }, "Unblock")
  : html("button", { class: "button compact", "data-block": network, "aria-label": `Block ${networkName(network)}`, "aria-haspopup": "dialog" }, "Block"));

/**
 * @param {Action[]} actions
 * @param {number} now By the service's clock.
 */
export function activeList(actions, now) {
  const items = actions.map((action) => {
    const title = [bold(titleOf(action)), " ", html("span", { class: "muted" }, `on ${scopeOf(action)} · ${duration(Date.parse(action.until) - now)} left`)];
    const control = html("button", { class: "button compact", "data-undo": pathOf(action), "aria-label": `Undo: ${titleOf(action)} on ${scopeOf(action)}` }, "Undo");
    return html("li", { "data-key": pathOf(action) },
      notice("active", { title, control },
        html("details", {},
          html("summary", {}, "Make it last"),
          note("Put these lines into the config, and reload it."),
          snippet(action.lines, "the lines that make it last"))));
  });
  return items.length > 0 && folded(html("ul", { class: "notices" }, ...items), items, 4);
}
