// What a site needs at its start, and when its secrets are rotated.

import { html } from "./dom.js";
import { dateAndTime, duration } from "./format.js";
import { card, code, note, snippet } from "./parts.js";
import { directory, findSite } from "./sites.js";
import { htmlSnippet, verifySnippet } from "./snippets.js";

/** @typedef {import("./types.js").Setup} Setup */
/** @typedef {import("./types.js").Summary} Summary */

const PLACEHOLDER = "https://captcha.example.com/";
const SECRET_MEMORY_MS = 90 * 86_400_000;

/**
 * What to do while there is nothing to show.
 * @param {string} key
 * @param {Setup["site"] | undefined} status
 * @param {Summary | undefined} summary
 */
export function welcome(key, status, summary) {
  const site = findSite(key);
  if (summary?.gate) return false;
  if (site?.gate) return summary && quietGate(site);
  if (site?.kind === "site") return status?.has_traffic === false && snippets(site);
  if (!summary || summary.challenges || summary.passed || site?.kind === "test") return false;
  const hasDemo = directory.sites.some(({ kind }) => kind === "demo") && !directory.has_own_address;
  return card("No visits in this time", hasDemo
    ? html("p", {}, html("a", { href: "demo", target: "_blank" }, "Open the demo"), " and solve its puzzle. Your pass will show here within seconds.")
    : html("p", {}, "Visits show here within seconds. Choose a site that has had none to see how to add the widget to it."));
}

/** @param {import("./types.js").Site} site */
const quietGate = ({ key }) => card("No request came to the gate in this time",
  html("p", {}, "Have the proxy ask ", code(`/gate/${key}/check`), " about each request, and send ", code("/.captcha/"), " to this service."));

/** @param {import("./types.js").Site} site */
function snippets({ key, mode }) {
  const service = directory.has_own_address ? PLACEHOLDER : undefined;
  return card("This site has had no traffic yet",
    html("div", { class: "columns" },
      html("div", { class: "step" },
        html("h4", {}, "1. Put the widget in your form"),
        snippet(htmlSnippet({ theme: "auto", lang: "auto", mode }, key, service), "the HTML"),
        service && note("Replace ", code(service), " with the address at which visitors reach the service.")),
      html("div", { class: "step" },
        html("h4", {}, "2. Redeem the id in your back end"),
        snippet(verifySnippet(undefined, service), "the command"),
        note("Set ", code("ID"), " to the form’s field ", code("sudoku-captcha-response"), ", and ", code("SECRET"), " to one of the site’s secrets."))));
}

/**
 * @param {Setup["site"] | undefined} status
 * @param {Summary} summary
 */
export function secrets(status, { now, since }) {
  if (!status?.secrets.length) return false;
  const knownSince = Math.max(Date.parse(since), Date.parse(now) - SECRET_MEMORY_MS);
  const rows = status.secrets.map(({ position, last_used }) =>
    html("tr", {},
      html("th", { scope: "row" }, `Secret ${position}`),
      html("td", {}, last_used ? ago(Date.parse(now) - Date.parse(last_used)) : `Not since ${dateAndTime(knownSince)}`)));
  return card("Secrets",
    html("table", {}, html("thead", {}, html("tr", {}, html("th", { scope: "col" }, "Position"), html("th", { scope: "col" }, "Last used"))), html("tbody", {}, ...rows)),
    note("They are in the order of the site’s ", code("secrets"), ". To end a rotation, remove the old one once it is no longer used."));
}

/** @param {number} ms */
const ago = (ms) => (ms < 60_000 ? "In the last minute" : `${duration(ms)} ago`);
