// The funnel, and how people fare with the puzzle.

import { html } from "./dom.js";
import { counted, number, percent, seconds } from "./format.js";
import { bar } from "./parts.js";

/**
 * @param {string} name
 * @param {string} value
 * @param {(string | false)[]} details
 * @param {Element} [share]
 */
const figure = (name, value, details, share) =>
  html("div", {},
    html("dt", {}, name),
    html("dd", { class: "value" }, value, share),
    html("dd", { class: "note" }, ...details.map((line) => line && html("p", {}, line))));

/** @param {import("./types.js").Summary} summary */
export function figures({ started, passed, verified, gave_up, undecided, first_try, solve_seconds }) {
  const most = Math.max(started, passed, verified);
  const { answered, right } = first_try;
  const { count, median, p90 } = solve_seconds;
  const caveat = undecided > 0 && `${number(undecided)} may still be solving`;
  return [
    html("dl", { class: "card figures" },
      figure("Started", number(started), [started === 1 ? "visit" : "visits"], bar(started, most)),
      figure("Passed", number(passed), [started ? `${percent(passed, started)} of visits` : "no visits"], bar(passed, most)),
      figure("Verified", number(verified), [passed ? `${percent(verified, passed)} of passes` : "no passes"], bar(verified, most))),
    html("dl", { class: "card figures" },
      figure("Gave up", percent(gave_up, started), [started ? `${number(gave_up)} of ${counted(started, "visit")}` : "no visits", caveat]),
      figure("Right first time", percent(right, answered), [answered ? `${number(right)} of ${counted(answered, "first answer")}` : "no puzzle answered"]),
      figure("Time to solve", seconds(median), count ? [`median of ${counted(count, "puzzle")}`, `90% within ${seconds(p90)}`] : ["no puzzle solved"])),
  ];
}
