// The busiest ranges, providers and countries.

import { allowButton, blockButton, unblockButton } from "./buttons.js";
import { networkName } from "./format.js";
import { code, dayCard, note, table } from "./parts.js";

/** @typedef {import("./types.js").Network} Network */

/** The last two are shown only where they have a count. */
const COLUMNS = /** @type {const} */ ([["challenges", "Challenges"], ["passed", "Passed"], ["refused", "Refused"], ["offered", "Offers"], ["no_pass", "No pass"]]);

/**
 * @param {import("./types.js").Summary} summary
 * @param {import("./types.js").Measure[]} blocks Those that apply to the chosen site.
 */
export function networks(summary, blocks) {
  /** @param {Network} row */
  function controls({ network, limited, offered }) {
    const block = blocks.find((each) => each.network === network);
    if (block) return [unblockButton(block)];
    // Only a range can get an allowance.
    return [limited + offered > 0 && network.includes("/") && allowButton(network), blockButton(network)];
  }

  /**
   * @param {string} title
   * @param {string} heading
   * @param {Network[] | null} list
   * @param {import("./dom.js").Child[]} footer
   */
  function busiest(title, heading, list, ...footer) {
    if (!list) return null;
    const columns = COLUMNS.filter(([field], index) => index < 3 || list.some((row) => row[field]));
    return dayCard(title, summary.window,
      table([heading, ...columns.map(([, name]) => name)], list.map((row) => ({
        key: row.network,
        name: [networkName(row.network)],
        counts: columns.map(([field]) => row[field]),
        exact: row.exact,
        controls: controls(row),
      })), "No requests."),
      ...footer);
  }

  const lacksDatabase = !summary.asns && !summary.countries;
  return [
    busiest("Networks", "Range", summary.networks,
      summary.networks.some(({ offered }) => offered) && note("Past its limit, an address is offered a challenge for extra work. The widget does that work. A bot that only asks does not, and nor does an old widget."),
      summary.networks.some(({ no_pass }) => no_pass) && note("“No pass” counts the requests that came to a gate without a good pass."),
      lacksDatabase && note("Set ", code("geoip"), " in the config to see providers and countries too.")),
    busiest("Providers", "AS number", summary.asns),
    busiest("Countries", "Country", summary.countries),
  ];
}
