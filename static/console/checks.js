// The set-up checks, and the verdict that sums them up.

import { allowOrBlock } from "./buttons.js";
import { html } from "./dom.js";
import { counted } from "./format.js";
import { bold, folded, icon, note, notice, snippet } from "./parts.js";
import { siteLabel } from "./sites.js";

/** @typedef {import("./types.js").Check} Check */

/**
 * @param {import("./parts.js").Level} level
 * @param {string} text
 */
const pill = (level, text) => html("p", { class: `pill ${level}` }, icon(level), text);

/** @param {Check[] | undefined} checks Undefined if they could not be loaded. */
export function verdict(checks) {
  if (!checks) return pill("warning", "Not known");
  const errors = checks.filter(({ level }) => level === "error").length;
  const warnings = checks.length - errors;
  const found = [errors && counted(errors, "problem"), warnings && counted(warnings, "warning")].filter(Boolean);
  return found.length ? pill(errors ? "error" : "warning", found.join(", ")) : pill("good", "No problems found");
}

/** @param {Check[]} checks */
export function checkList(checks) {
  const items = ["error", "warning"].flatMap((level) => checks.filter((check) => check.level === level)).map(item);
  return items.length > 0 && folded(html("ul", { class: "notices" }, ...items), items, 4);
}

/** @param {Check} check */
const item = ({ check, level, site, problem, fix, lines, network }) =>
  html("li", { "data-key": `${check} ${site} ${network}` },
    notice(level, { title: [bold(problem)], label: level === "error" ? "Problem" : "Warning" },
      html("p", {}, fix),
      site && note(`Site: ${siteLabel(site)}`),
      network && allowOrBlock(network, site),
      lines && snippet(lines, "the lines of this fix")));
