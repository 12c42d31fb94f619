// The busiest ranges, providers and countries.

import { blockButton } from "./in-force.js";
import { networkName } from "./format.js";
import { card, code, note, table } from "./parts.js";

/**
 * @param {import("./types.js").Summary} summary
 * @param {import("./types.js").Measure[]} blocks Those that apply to the chosen site.
 */
export function networks(summary, blocks) {
  /**
   * @param {string} title
   * @param {string} heading
   * @param {import("./types.js").Network[] | null} list
   * @param {import("./dom.js").Child} [footer]
   */
  const busiest = (title, heading, list, footer) => list && card(summary.window === "7d" ? `${title}, in the last day only` : title,
    table([heading, "Challenges", "Passed", "Refused"], list.map(({ network, challenges, passed, refused, exact }) => ({
      key: network,
      name: [networkName(network)],
      counts: [challenges, passed, refused],
      exact,
      control: blockButton(network, blocks.find((block) => block.network === network)),
    })), "No requests."),
    footer);

  const lacksDatabase = !summary.asns && !summary.countries;
  return [
    busiest("Networks", "Range", summary.networks, lacksDatabase && note("Set ", code("geoip"), " in the config to see providers and countries too.")),
    busiest("Providers", "AS number", summary.asns),
    busiest("Countries", "Country", summary.countries),
  ];
}
