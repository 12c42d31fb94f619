// Loads the figures of the chosen site and window, again and again, and shows them.

import { listInForce } from "./in-force.js";
import { saveView } from "./history.js";
import { get, messageOf } from "./api.js";
import { breakdowns } from "./breakdowns.js";
import { chart } from "./chart.js";
import { checkList, verdict } from "./checks.js";
import { byId } from "./code.js";
import { latestRefusals } from "./events.js";
import { figures } from "./figures.js";
import { dateAndTime, exactTime } from "./format.js";
import { gatePanel } from "./gate.js";
import { mailboxes } from "./mailboxes.js";
import { networks } from "./networks.js";
import { bold, code, notice } from "./parts.js";
import { hasSelection, render } from "./render.js";
import { secrets, welcome } from "./site-setup.js";
import { directory, learnSites, siteLabel } from "./sites.js";

/** @typedef {import("./types.js").Summary} Summary */
/** @typedef {import("./types.js").Measure} Measure */
/** @typedef {import("./dom.js").Child} Child */

/**
 * The latest good replies for the view.
 * @typedef {object} Data
 * @property {Summary} [summary]
 * @property {number} [loadedAt] When the summary arrived, by the browser's clock.
 * @property {boolean} [isSummaryStale] Whether the latest request for it failed.
 * @property {import("./types.js").Setup} [setup]
 * @property {import("./types.js").Refusal[]} [events]
 * @property {Measure[]} [blocks]
 * @property {Measure[]} [allowances]
 * @property {Measure[]} [attacks]
 */

const REFRESH_MS = 5000;

/** @type {import("./history.js").View} */
export let view = { site: "", window: "" };
/** @type {Data} */
let data = {};
let latest = 0;
let timer = 0;

/** The chosen site, and others that the operator may want to act on. */
export const scopes = () => ({
  chosen: view.site,
  others: [...(data.summary?.sites ?? []).map(({ site }) => site), ...directory.sites.slice(0, 20).map(({ key }) => key)],
});

/** @param {Partial<typeof view>} change */
export function choose(change) {
  view = { ...view, ...change };
  data = {};
  saveView(view);
  render("site", siteLabel(view.site));
  for (const input of byId("window").querySelectorAll("input")) input.checked = input.value === view.window;
  byId("dashboard").ariaBusy = "true";
  refreshNow();
}

/** After something that the operator did, whose result must show even where text is selected. */
export function refreshNow() {
  if (hasSelection("dashboard")) getSelection()?.removeAllRanges();
  refresh();
}

export function stop() {
  clearTimeout(timer);
  data = {};
}

export async function refresh() {
  clearTimeout(timer);
  if (document.hidden) return;
  const turn = ++latest;
  const { site } = view;
  const replies = await Promise.allSettled([
    get("setup", { site }).then((setup) => ({ setup })),
    loadSummary(),
    get("events", { site }),
    get("blocks"),
    get("allowances"),
    get("attacks"),
  ]);
  if (turn !== latest) return;
  timer = setTimeout(refresh, REFRESH_MS);

  // Old figures are still of use, but old checks would pass for the present state.
  data.setup = undefined;
  data.isSummaryStale = replies[1].status === "rejected";
  for (const reply of replies) if (reply.status === "fulfilled") Object.assign(data, reply.value);
  const failure = replies.find((reply) => reply.status === "rejected");
  show(failure && messageOf(failure.reason));
}

async function loadSummary() {
  /** @type {Summary} */
  const summary = await get("summary", view);
  const loadedAt = Date.now();
  await learnSites((summary.sites ?? []).map(({ site }) => site));
  return { summary, loadedAt };
}

/** @param {string} [failure] */
function show(failure) {
  const { summary, loadedAt, setup, events, blocks = [], allowances = [], attacks = [] } = data;
  const blocksHere = blocks.filter(({ site }) => !site || site === view.site);
  const now = Date.now() + (summary && loadedAt ? Date.parse(summary.now) - loadedAt : 0);
  /** @type {Record<string, Child[] | undefined>} */
  const regions = {
    since: summary && since(summary),
    verdict: [verdict(failure && !setup?.checks.length ? undefined : setup?.checks)],
    checks: setup && [checkList(setup.checks)],
    active: [listInForce([...attacks, ...allowances, ...blocks], now)],
    welcome: [welcome(view.site, setup?.site, summary)],
    gate: summary && gatePanel(summary, view.site),
    figures: summary && figures(summary),
    chart: summary && [chart(summary)],
    breakdowns: summary && [...breakdowns(summary, !view.site), secrets(setup?.site, summary)],
    networks: summary && networks(summary, blocksHere),
    mailboxes: summary && mailboxes(summary, blocksHere),
    events: events && [latestRefusals(events)],
  };
  const paused = Object.keys(regions).filter(hasSelection);
  for (const [id, children = []] of Object.entries(regions)) if (!paused.includes(id)) render(id, ...children);
  render("trouble", failure && trouble(failure, data));
  render("updated", !!loadedAt && `Updated at ${exactTime(loadedAt)}${paused.length ? ", except where text is selected" : ""}.`);
  byId("dashboard").ariaBusy = null;
}

/**
 * @param {string} failure
 * @param {Data} data
 */
function trouble(failure, { loadedAt, isSummaryStale }) {
  let title = "The figures could not be loaded.";
  if (loadedAt) title = isSummaryStale ? `The figures are stale: they are from ${exactTime(loadedAt)}.` : "A part of the page could not be loaded.";
  return notice("error", { title: [bold(title), ` ${failure} The page keeps trying.`] });
}

/** @param {Summary} summary */
function since(summary) {
  const counting = `Counting since ${dateAndTime(summary.since)}`;
  if (directory.history === "memory") return [`${counting}. A restart loses the counts and blocks, unless you set `, code("data_dir"), "."];
  return Date.parse(summary.since) > Date.parse(summary.from) ? [`${counting}.`] : [];
}
