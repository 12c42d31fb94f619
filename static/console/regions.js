// What each region of the page shows of the service's replies.

import { breakdowns } from "./breakdowns.js";
import { attackSwitch } from "./buttons.js";
import { changeList } from "./changes.js";
import { chart } from "./chart.js";
import { checkList, verdict } from "./checks.js";
import { credentials } from "./credentials.js";
import { dailyFigures } from "./daily.js";
import { latestRefusals } from "./events.js";
import { figures } from "./figures.js";
import { progress, welcome } from "./first-steps.js";
import { dateAndTime } from "./format.js";
import { gatePanel } from "./gate.js";
import { listInForce } from "./in-force.js";
import { mailboxes } from "./mailboxes.js";
import { networks } from "./networks.js";
import { code } from "./parts.js";
import { view } from "./screens.js";
import { siteList } from "./site-list.js";
import { directory } from "./sites.js";

/** @typedef {import("./types.js").Summary} Summary */
/** @typedef {import("./types.js").Measure} Measure */

/**
 * The latest good replies for the view.
 * @typedef {object} Data
 * @property {Summary} [summary]
 * @property {number} [loadedAt] When the summary arrived, by the browser's clock.
 * @property {boolean} [isSummaryStale] Whether the latest request for it failed.
 * @property {Summary} [week]
 * @property {import("./types.js").Setup} [setup]
 * @property {import("./types.js").Refusal[]} [events]
 * @property {import("./types.js").SiteDetails} [details]
 * @property {import("./types.js").Change[]} [changes]
 * @property {import("./types.js").Day[]} [days]
 * @property {Measure[]} [blocks]
 * @property {Measure[]} [allowances]
 * @property {Measure[]} [attacks]
 */

/**
 * @param {Data} data
 * @returns {Record<string, import("./dom.js").Child[] | undefined>} By the region's id.
 */
export function regionsOf({ summary, loadedAt, week, setup, events, details, changes, days, blocks = [], allowances = [], attacks }, hasFailed = false) {
  const appliesHere = (/** @type {Measure} */ { site }) => !site || site === view.site;
  const blocksHere = blocks.filter(appliesHere);
  const now = Date.now() + (summary && loadedAt ? Date.parse(summary.now) - loadedAt : 0);
  return {
    since: summary && since(summary),
    verdict: (setup || hasFailed) ? [verdict(hasFailed && !setup?.checks.length ? undefined : setup?.checks, isUntried(setup, summary))] : [],
    "attack-switch": attacks && [attackSwitch(attacks, view.site)],
    checks: setup && [checkList(setup.checks)],
    active: [listInForce([...attacks ?? [], ...allowances, ...blocks].filter((each) => !view.site || appliesHere(each)), now)],
    welcome: [welcome(view.site, setup?.site, summary)],
    gate: summary && gatePanel(summary, view.site),
    figures: summary && figures(summary),
    chart: summary && [chart(summary)],
    breakdowns: summary && breakdowns(summary, !view.site),
    daily: days && [dailyFigures(days)],
    networks: summary && networks(summary, blocksHere),
    mailboxes: summary && mailboxes(summary, blocksHere),
    events: events && [latestRefusals(events)],
    progress: week && [progress(view.site, week)],
    credentials: details && credentials(details, now, summary?.since),
    sites: [view.screen === "sites" && siteList()],
    changes: changes && [changeList(changes, !view.site)],
  };
}

/**
 * @param {Data["setup"]} setup
 * @param {Data["summary"]} summary
 */
const isUntried = (setup, summary) => (setup?.site ? !setup.site.has_traffic : !summary?.challenges && !summary?.passed && !summary?.admitted);

/** @param {Summary} summary */
function since(summary) {
  const counting = `Counting since ${dateAndTime(summary.since)}`;
  if (directory.history === "memory") return [`${counting}. A restart loses the counts and blocks, unless you set `, code("data_dir"), "."];
  return Date.parse(summary.since) > Date.parse(summary.from) ? [`${counting}.`] : [];
}
