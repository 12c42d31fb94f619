/** @import { Flow, State } from "./flow.js" */
/** @import { StringKey, Translate } from "./language.js" */
/** @import { Puzzle } from "./puzzle/registry.js" */
import { STYLE } from "./built.js";
import { TICK, button, create, icon, setAttributes, setText } from "./dom.js";
import { relativeTime } from "./language.js";

/**
 * What the card shows apart from the flow's state.
 * @typedef {object} CardOptions
 * @property {Translate} translate
 * @property {string} language
 * @property {boolean} translating The translation is still loading.
 * @property {boolean} dark
 * @property {boolean} hiddenAtRest Set by the `open` attribute.
 * @property {boolean} submitBlocked The visitor tried to send the form before verifying.
 * @property {string | null} helpUrl
 */

/** @type {Partial<Record<State, StringKey>>} */
const LABELS = { loading: "loading", working: "checking", checking: "checking", verified: "verified" };

/** @type {CSSStyleSheet | undefined} */
let styleSheet;

/**
 * Builds the widget's visible part: the start row, and the panel that opens below it.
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
  let submittedEarly = false;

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
  const instruction = create("p", { part: "instruction", id: "instruction" });
  const noPuzzle = button({ part: "no-puzzle", id: "no-puzzle" }, () => flow.start("work"));
  const example = create("div", { part: "example", class: "puzzle", role: "img", "aria-describedby": "instruction" });
  const boardSlot = create("div", { part: "board", class: "puzzle", role: "group", "aria-describedby": "instruction no-puzzle" });
  const pickerSlot = create("div", { class: "puzzle" });
  const refresh = button({ part: "refresh" }, () => {
    if (refresh.hasAttribute("aria-disabled")) return;
    if (offersRetry()) flow.retry();
    else flow.start();
  });
  const submitButton = button({ part: "submit" }, submit);
  const hint = create("p", { part: "hint" });
  const help = create("a", { part: "help", target: "_blank", rel: "noreferrer" });
  const controls = create("div", { class: "controls" }, pickerSlot, create("div", { class: "actions" }, refresh, submitButton));
  const panel = create("div", { part: "panel" }, notice, progress, instruction, noPuzzle, example, boardSlot, controls, hint, help);
  const card = create("div", { part: "card", tabindex: -1 }, create("div", { class: "row" }, start, exampleToggle, close), panel);
  // Outside the card, which may be hidden: a live region is announced only if it was shown before its text changed.
  const status = create("div", { role: "status" });

  card.onkeydown = (event) => {
    if (event.key !== "Escape" || close.hidden) return;
    // Escape must not also close a dialog around the widget.
    event.stopPropagation();
    if (!event.defaultPrevented) host.close();
    event.preventDefault();
  };
  if (!styleSheet) (styleSheet = new CSSStyleSheet()).replaceSync(STYLE);
  root.adoptedStyleSheets = [styleSheet];
  root.append(card, status);

  /** After an error the button retries, unless the no-puzzle route is rate-limited. Then it fetches a puzzle. */
  const offersRetry = () => flow.state === "error" && !(flow.method === "work" && flow.secondsLeft);

  function submit() {
    if (flow.state !== "solving") return;
    const solution = flow.puzzle?.solution();
    if (solution) return flow.answer(solution);
    flow.puzzle?.focus();
    submittedEarly = true;
    host.redraw();
  }

  /** Focuses the control that the visitor needs next. */
  function focus() {
    if (flow.state === "solving") {
      flow.puzzle?.focus();
      card.scrollIntoView({ block: "nearest" });
    } else if (flow.state === "error" || flow.notice === "timedOut") refresh.focus();
    else start.focus({ preventScroll: flow.busy });
  }

  /** @param {CardOptions} options */
  function render({ translate, language, translating, dark, hiddenAtRest, submitBlocked, helpUrl }) {
    const { state, puzzle, busy } = flow;
    const focused = root.activeElement;
    const stateChanged = state !== shownState;
    const failed = state === "error";
    const needsRestart = failed || flow.notice === "timedOut";
    const open = busy || needsRestart || !!puzzle;
    const messageKey = submitBlocked && !busy && !needsRestart ? "required" : flow.notice;
    const message = messageKey && translate(messageKey, { when: relativeTime(flow.secondsLeft, language) });
    const warning = state === "solving" && (submittedEarly ? puzzle?.unfinished : puzzle?.warning?.());

    if (puzzle !== shownPuzzle) {
      boardSlot.replaceChildren(puzzle?.board ?? "");
      pickerSlot.replaceChildren(puzzle?.picker ?? "");
      example.replaceChildren(...(puzzle?.example ?? []));
      if (flow.misses !== shownMisses) exampleOpen = flow.misses === 1;
      shownMisses = flow.misses;
      shownPuzzle = puzzle;
    }
    puzzle?.render(translate);

    setAttributes(card, {
      lang: language,
      dir: translate("dir"),
      class: [state, dark && "dark", translating && "translating", puzzle?.monochrome ? "mono" : "colour", busy && "busy"].filter(Boolean).join(" "),
      hidden: hiddenAtRest && !open && state !== "verified",
    });
    setText(label, translate(LABELS[state] ?? "start"));
    setText(testMark, flow.challenge?.kind === "test" && translate("test"));
    setAttributes(start, { "aria-expanded": state !== "verified" && `${open}`, "aria-disabled": busy || state === "verified", "aria-describedby": "message" });
    setAttributes(exampleToggle, { hidden: !puzzle, title: translate("example"), "aria-label": translate("example"), "aria-expanded": `${exampleOpen}` });
    setAttributes(close, { hidden: !open, title: translate("close"), "aria-label": translate("close") });

    setText(notice, message);
    setAttributes(notice, { class: (failed || messageKey === "required") && "problem" });
    setAttributes(progress, { hidden: state !== "working", value: flow.progress, "aria-label": translate("checking") });
    setText(instruction, puzzle && translate(puzzle.instruction));
    setText(noPuzzle, flow.challenge?.no_puzzle && flow.method !== "work" && (puzzle || flow.notice === "timedOut") && translate("noPuzzle"));
    setAttributes(noPuzzle, { class: flow.misses < 2 && "link" });
    setAttributes(example, { hidden: !puzzle || !exampleOpen, "aria-label": translate("example") });
    setAttributes(boardSlot, { hidden: !puzzle, inert: busy, "aria-label": translate("board") });
    setAttributes(pickerSlot, { hidden: !puzzle?.picker, inert: busy });
    setText(refresh, (puzzle || needsRestart) && translate(offersRetry() ? "retry" : "refresh"));
    setAttributes(refresh, { "aria-disabled": busy || (offersRetry() && flow.secondsLeft > 0), class: needsRestart && "primary" });
    setText(submitButton, puzzle && translate("submit"));
    setAttributes(submitButton, { "aria-disabled": busy, class: !!puzzle?.solution() && "primary" });
    setText(hint, warning && translate(warning));
    setText(help, helpUrl && (puzzle || needsRestart || state === "working") && translate("help"));
    setAttributes(help, { href: helpUrl });
    controls.hidden = refresh.hidden;
    panel.hidden = !message && !puzzle;

    // Screen readers hear a countdown only at its start and end, and progress in steps of 25%.
    if (stateChanged || !failed || !flow.secondsLeft) {
      const quarters = state === "working" && Math.floor(flow.progress * 4);
      const percentage = quarters && (quarters / 4).toLocaleString(language, { style: "percent" });
      const announcement = percentage || (warning && translate(warning)) || message || (LABELS[state] && label.textContent) || "";
      if (status.textContent !== announcement) status.textContent = announcement;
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
      submittedEarly = false;
      host.redraw();
    },
  };
}
