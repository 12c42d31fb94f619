/** @import { Flow, State } from "./flow.js" */
/** @import { Puzzle } from "./kinds/index.js" */
/** @import { Phrase, Say } from "./language.js" */
import { STYLE } from "./built.js";
import { TICK, assign, button, create, icon, write } from "./dom.js";
import { inWords } from "./language.js";

/**
 * What the page, rather than the flow, decides about the card.
 * @typedef {object} Look
 * @property {Say} say
 * @property {string} language
 * @property {boolean} translating The language is still on its way.
 * @property {boolean} dark
 * @property {boolean} quiet It shows nothing while it rests.
 * @property {boolean} demanded The visitor tried to send the form without it.
 * @property {string | null} helpUrl
 */

/** @type {Partial<Record<State, Phrase>>} */
const LABELS = { loading: "loading", working: "checking", checking: "checking", verified: "verified" };

/** @type {CSSStyleSheet | undefined} */
let sheet;

/**
 * Builds what the visitor sees and presses.
 * @param {ShadowRoot} root
 * @param {Flow} flow
 * @param {{ open: () => void, close: () => void, redraw: () => void }} host
 */
export function createCard(root, flow, host) {
  /** @type {State} */
  let shownState = "idle";
  /** @type {Puzzle | undefined} */
  let shownPuzzle;
  let shownMisses = 0;
  let exampleOpen = false;
  let unfinished = false;

  const label = create("span", { class: "label" });
  const testMark = create("span", { part: "test" });
  const start = button({ part: "start" }, host.open, create("span", { class: "box" }, icon(TICK)), label, testMark);
  const exampleToggle = button({ part: "example-toggle", class: "tool" }, () => {
    exampleOpen = !exampleOpen;
    host.redraw();
  }, icon("M8.5 9a3.5 3.5 0 1 1 5.5 2.9c-1.2.8-2 1.4-2 2.6m0 4v.1"));
  const close = button({ part: "close", class: "tool" }, host.close, icon("m6 6 12 12M6 18 18 6"));
  const notice = create("p", { part: "message", id: "message" });
  const progress = create("progress", { part: "progress" });
  const task = create("p", { part: "instruction", id: "task" });
  const noPuzzle = button({ part: "no-puzzle", id: "no-puzzle" }, () => flow.start("work"));
  const example = create("div", { part: "example", class: "sheet", role: "img", "aria-describedby": "task" });
  const boardSlot = create("div", { part: "board", class: "sheet", role: "group", "aria-describedby": "task no-puzzle" });
  const pickerSlot = create("div", { class: "sheet" });
  const refresh = button({ part: "refresh" }, () => {
    if (refresh.hasAttribute("aria-disabled")) return;
    if (offersRetry()) flow.retry();
    else flow.start();
  });
  const submitButton = button({ part: "submit" }, submit);
  const hint = create("p", { part: "hint" });
  const help = create("a", { part: "help", target: "_blank", rel: "noreferrer" });
  const controls = create("div", { class: "controls" }, pickerSlot, create("div", { class: "actions" }, refresh, submitButton));
  const panel = create("div", { part: "panel" }, notice, progress, task, noPuzzle, example, boardSlot, controls, hint, help);
  const card = create("div", { part: "card", tabindex: -1 }, create("div", { class: "row" }, start, exampleToggle, close), panel);
  // Outside the card, because a live region is only heard if it was there before its text.
  const status = create("div", { role: "status" });

  card.onkeydown = (event) => {
    if (event.key !== "Escape" || close.hidden) return;
    // A dialog around the widget stays open.
    event.stopPropagation();
    if (!event.defaultPrevented) host.close();
    event.preventDefault();
  };
  if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  root.append(card, status);

  /** While only the no-puzzle route is rate-limited, a puzzle is the next step. */
  const offersRetry = () => flow.state === "error" && !(flow.method === "work" && flow.secondsLeft);

  function submit() {
    if (flow.state !== "solving") return;
    const solution = flow.puzzle?.solution();
    if (solution) return flow.answer(solution);
    flow.puzzle?.focus();
    unfinished = true;
    host.redraw();
  }

  /** Goes to whatever the visitor should use next. */
  function focus() {
    if (flow.state === "solving") {
      flow.puzzle?.focus();
      card.scrollIntoView({ block: "nearest" });
    } else if (flow.state === "error" || flow.notice === "timedOut") refresh.focus();
    else start.focus({ preventScroll: flow.busy });
  }

  /** @param {Look} look */
  function render({ say, language, translating, dark, quiet, demanded, helpUrl }) {
    const { state, puzzle, busy } = flow;
    const focused = root.activeElement;
    const stateChanged = state !== shownState;
    const failed = state === "error";
    const stalled = failed || flow.notice === "timedOut";
    const open = busy || stalled || !!puzzle;
    const phrase = demanded && !busy && !stalled ? "required" : flow.notice;
    const message = phrase && say(phrase, { when: inWords(flow.secondsLeft, language) });
    const warning = state === "solving" && (unfinished ? puzzle?.unfinished : puzzle?.warning?.());

    if (puzzle !== shownPuzzle) {
      boardSlot.replaceChildren(puzzle?.board ?? "");
      pickerSlot.replaceChildren(puzzle?.picker ?? "");
      example.replaceChildren(...(puzzle?.example ?? []));
      if (flow.misses !== shownMisses) exampleOpen = flow.misses === 1;
      shownMisses = flow.misses;
      shownPuzzle = puzzle;
    }
    puzzle?.render(say);

    assign(card, {
      lang: language,
      dir: say("dir"),
      class: [state, dark && "dark", translating && "translating", puzzle?.monochrome ? "mono" : "colour", busy && "busy"].filter(Boolean).join(" "),
      hidden: quiet && !open && state !== "verified",
    });
    write(label, say(LABELS[state] ?? "start"));
    write(testMark, flow.challenge?.kind === "test" && say("test"));
    assign(start, { "aria-expanded": state !== "verified" && `${open}`, "aria-disabled": busy || state === "verified", "aria-describedby": "message" });
    assign(exampleToggle, { hidden: !puzzle, title: say("example"), "aria-label": say("example"), "aria-expanded": `${exampleOpen}` });
    assign(close, { hidden: !open, title: say("close"), "aria-label": say("close") });

    write(notice, message);
    assign(notice, { class: (failed || phrase === "required") && "alarm" });
    assign(progress, { hidden: state !== "working", value: flow.progress, "aria-label": say("checking") });
    write(task, puzzle && say(puzzle.task));
    write(noPuzzle, flow.challenge?.no_puzzle && flow.method !== "work" && (puzzle || flow.notice === "timedOut") && say("noPuzzle"));
    assign(noPuzzle, { class: flow.misses < 2 && "link" });
    assign(example, { hidden: !puzzle || !exampleOpen, "aria-label": say("example") });
    assign(boardSlot, { hidden: !puzzle, inert: busy, "aria-label": say("board") });
    assign(pickerSlot, { hidden: !puzzle?.picker, inert: busy });
    write(refresh, (puzzle || stalled) && say(offersRetry() ? "retry" : "refresh"));
    assign(refresh, { "aria-disabled": busy || (offersRetry() && flow.secondsLeft > 0), class: stalled && "ready" });
    write(submitButton, puzzle && say("submit"));
    assign(submitButton, { "aria-disabled": busy, class: !!puzzle?.solution() && "ready" });
    write(hint, warning && say(warning));
    write(help, helpUrl && (puzzle || stalled || state === "working") && say("help"));
    assign(help, { href: helpUrl });
    controls.hidden = refresh.hidden;
    panel.hidden = !message && !puzzle;

    // A countdown is announced as it starts and ends, and progress by quarters.
    if (stateChanged || !failed || !flow.secondsLeft) {
      const quarters = state === "working" && Math.floor(flow.progress * 4);
      const share = quarters && (quarters / 4).toLocaleString(language, { style: "percent" });
      const news = share || (warning && say(warning)) || message || (LABELS[state] && label.textContent) || "";
      if (status.textContent !== news) status.textContent = news;
      status.lang = language;
    }

    shownState = state;
    if (stateChanged && focused && (!busy || focused.closest("[hidden],[inert]") || !focused.isConnected)) focus();
  }

  return {
    start,
    render,
    focus,
    submit,
    focusSubmit: () => submitButton.focus(),
    changed() {
      unfinished = false;
      host.redraw();
    },
  };
}
