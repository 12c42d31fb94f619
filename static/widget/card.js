/** @import { Flow, State } from "./flow.js" */
/** @import { StringKey, Translate } from "./language.js" */
/** @import { Puzzle } from "./puzzle/kinds.js" */
import { TICK, button, create, fitText, icon, setAttributes, setText } from "./dom.js";
import { relativeTime } from "./language.js";

/**
 * What the card shows apart from the flow's state.
 * @typedef {object} CardOptions
 * @property {Translate} translate
 * @property {string} language
 * @property {boolean} translating The translation is still loading.
 * @property {boolean} dark
 * @property {boolean} disabled
 * @property {boolean} hiddenAtRest Set by the `open` attribute.
 * @property {boolean} submitBlocked The visitor tried to send the form before verifying.
 * @property {boolean} hasOwnRule The site has worded the rule and not the questions, perhaps in a language that we lack.
 * @property {string | null} helpUrl
 */

/** @type {Partial<Record<State, StringKey>>} */
const LABELS = { loading: "loading", working: "checking", checking: "checking", verified: "verified" };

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
  let exampleOpen = false;
  let submittedEarly = false;
  /** The card was asked for the focus while it was hidden, and takes it if it comes to show. */
  let wantsFocus = false;
  /** @type {number | undefined} The quarters of the work that were done when its message appeared. */
  let firstQuarters;

  /** @type {(action: () => void) => (event: MouseEvent) => void} The second half of a double click may land on a control that has just appeared. */
  const deliberate = (action) => ({ detail, currentTarget }) => {
    if (detail < 2 && !(/** @type {Element} */ (currentTarget).hasAttribute("aria-disabled"))) action();
  };
  const label = create("span", { class: "label" });
  const testMark = create("span", { part: "test" });
  const start = button({ part: "start" }, host.open, create("span", { class: "box" }, icon(TICK)), label, testMark);
  const exampleToggle = button({ part: "example-toggle", class: "tool" }, () => showExample(!exampleOpen), icon("M8 9a4 4 0 1 1 4 4v2m0 4v.1"));
  const close = button({ part: "close", class: "tool" }, deliberate(host.close), icon("m6 6 12 12M6 18 18 6"));
  const refreshLabel = create("span");
  const refresh = button({ part: "refresh" }, deliberate(() => (flow.state === "error" ? flow.retry() : flow.newPuzzle())), icon("M19 9a7.5 7.5 0 1 0 .5 4M20 4v5h-5"), refreshLabel);
  const back = button({ part: "back" }, deliberate(() => flow.start()));
  const notice = create("p", { part: "message", id: "message" });
  // An element of its own, since a countdown rewrites the message, which would clear a selection.
  const reference = create("p", { part: "reference", class: "tip" });
  const hint = create("p", { part: "hint" });
  const instruction = create("p", { part: "instruction", id: "instruction" });
  const tip = create("p", { class: "tip" });
  const texts = create("div", { class: "texts" }, notice, reference, instruction, hint, tip);
  const progress = create("progress", { part: "progress" });
  const noPuzzle = button({ part: "no-puzzle", id: "no-puzzle" }, deliberate(() => flow.start("work")));
  const example = create("div", { part: "example", class: "puzzle", role: "img", "aria-describedby": "instruction" });
  const boardSlot = create("div", { part: "board", class: "puzzle", role: "group", "aria-describedby": "instruction no-puzzle" });
  const pickerSlot = create("div", { class: "puzzle symbols" });
  const submitButton = button({ part: "submit" }, submit);
  const actions = create("div", { class: "actions" }, back, refresh);
  const help = create("a", { part: "help", target: "_blank", rel: "noreferrer" });
  // The way without a puzzle comes before the board, so that a screen reader meets it first.
  const panel = create("div", { part: "panel" }, texts, progress, noPuzzle, boardSlot, example, pickerSlot, submitButton, actions, help);
  const row = create("div", { class: "row" }, start, exampleToggle, close);
  const card = create("div", { part: "card", tabindex: -1 }, row, panel);
  // Outside the card, which may be hidden: a live region is announced only if it was shown before its text changed.
  const status = create("div", { role: "status" });
  const portrait = matchMedia("(orientation:portrait)");

  example.onclick = () => showExample(false);
  card.onkeydown = (event) => {
    if (event.key !== "Escape" || close.hidden) return;
    // Escape must not also close a dialog around the widget.
    event.stopPropagation();
    if (exampleOpen) showExample(false);
    else if (!event.defaultPrevented) host.close();
    event.preventDefault();
  };
  root.append(card, status);

  /** @param {boolean} isOpen */
  async function showExample(isOpen) {
    const puzzle = shownPuzzle;
    // If the diagrams do not arrive, the rule is still given in words.
    const diagrams = isOpen && !example.firstChild && (await puzzle?.example().catch(() => {}));
    if (puzzle !== shownPuzzle) return;
    if (diagrams) example.replaceChildren(...diagrams);
    exampleOpen = isOpen;
    host.redraw();
  }

  function submit() {
    if (flow.state !== "solving") return;
    const solution = flow.puzzle?.solution();
    if (solution) return flow.answer(solution);
    // An open example stays, since the visitor may not know yet what to do.
    if (!exampleOpen) flow.puzzle?.focus();
    submittedEarly = true;
    host.redraw();
  }

  /** Focuses the control that the visitor needs next, and shows all of the card if `reveal` is set. */
  function focus(reveal = true) {
    wantsFocus = card.hidden && flow.busy;
    if (flow.state === "solving") {
      flow.puzzle?.focus();
      host.redraw();
    } else if (!back.hidden && flow.state === "error") back.focus();
    else if (flow.state === "error" || flow.isOver) refresh.focus();
    else return start.focus({ preventScroll: flow.busy });
    if (reveal) card.scrollIntoView({ block: "nearest" });
  }

  /** A phone that is turned lays the page out anew, which moves the controls off the screen. */
  function onTurn() {
    host.redraw();
    if (root.activeElement) card.scrollIntoView({ block: "nearest" });
  }

  /** @param {CardOptions} options */
  function render({ translate, language, translating, dark, hiddenAtRest, submitBlocked, hasOwnRule, disabled, helpUrl }) {
    const { state, puzzle, busy, attempt, offer, method, silent, isSlow } = flow;
    const focused = root.activeElement;
    const stateChanged = state !== shownState;
    const failed = state === "error";
    const timedOut = flow.isOver;
    const needsRestart = failed || timedOut;
    // A silent challenge shows only in the start row, so the page does not move while the visitor types.
    const waiting = state === "working" && (!silent || isSlow);
    const open = state === "loading" || isSlow || (busy && !silent) || needsRestart || !!puzzle;
    const paying = waiting && offer;
    const messageKey = paying ? "crowded" : waiting ? "working" : submitBlocked && !busy && !needsRestart ? "required" : flow.notice;
    const verdict = (failed || waiting) && flow.followsMiss ? `${translate("wrongAnswer")} ` : "";
    const message = messageKey && verdict + translate(messageKey, { when: relativeTime(flow.secondsLeft, language) });
    const warning = state === "solving" && !submitBlocked && (submittedEarly ? puzzle?.unfinished : puzzle?.warning?.());
    const progressShare = (offer ?? attempt)?.progress ?? 0;

    if (puzzle !== shownPuzzle) {
      boardSlot.replaceChildren(puzzle?.board ?? "");
      pickerSlot.replaceChildren(puzzle?.picker ?? "");
      example.replaceChildren();
      exampleOpen = submittedEarly = false;
    }
    const hadNoPuzzle = !shownPuzzle;
    // Beside a puzzle, "New puzzle" is a small icon, far from the symbols and Verify. Otherwise it is the way on.
    if (hadNoPuzzle !== !puzzle) {
      (puzzle ? start : back).after(refresh);
      // A reference takes the label's place, which leaves the room above the board to the message and the question.
      (puzzle ? start : notice).after(reference);
      // The listener would keep a removed widget in memory, so only an open puzzle has one.
      portrait.onchange = puzzle ? onTurn : null;
    }
    shownPuzzle = puzzle;

    setAttributes(card, {
      lang: language,
      inert: disabled,
      dir: translate("dir"),
      class: [state, dark && "dark", translating && "translating", puzzle && "open", puzzle?.monochrome ? "mono" : "colour", busy && "busy"].filter(Boolean).join(" "),
      hidden: hiddenAtRest && !isSlow && (state === "loading" || (busy && silent) ? card.hidden : !open && (state !== "verified" || silent)),
    });
    setText(label, translate(LABELS[state] ?? "start"));
    setText(testMark, attempt?.challenge.kind === "test" && translate("test"));
    setAttributes(start, { "aria-expanded": state !== "verified" && `${open}`, "aria-disabled": busy || state === "verified", "aria-describedby": "message" });
    setAttributes(exampleToggle, { hidden: !puzzle, title: translate("example"), "aria-label": translate("example"), "aria-expanded": `${exampleOpen}` });
    setAttributes(close, { hidden: !open, title: translate("close"), "aria-label": translate("close") });

    const step = exampleOpen || hasOwnRule ? undefined : puzzle?.step?.();
    setText(instruction, puzzle && translate(step ?? puzzle.rule));
    // There is room for one line beside the instruction, so the most urgent one takes it.
    setText(hint, warning && translate(warning));
    setText(notice, !warning && message);
    setText(reference, !warning && message && flow.ref && translate("reference", { ref: flow.ref }));
    setText(tip, !warning && !message && step?.startsWith("ask") && translate("pick"));
    setAttributes(start, { class: puzzle && !reference.hidden && "bare" });
    setAttributes(notice, { class: (failed || state === "solving" || messageKey === "required") && "problem" });
    setAttributes(progress, { hidden: !waiting, value: progressShare, "aria-label": translate("checking") });

    setAttributes(example, { hidden: !exampleOpen || !example.firstChild, "aria-label": translate("example") });
    setAttributes(boardSlot, { hidden: !puzzle, inert: busy || !example.hidden, "aria-label": translate("board") });
    setAttributes(pickerSlot, { hidden: !puzzle?.picker, inert: busy });
    setText(submitButton, puzzle && translate("submit"));
    setAttributes(submitButton, { "aria-disabled": busy, class: !!puzzle?.solution() && !warning && "primary" });

    setText(back, (method === "work" ? failed || waiting : failed && flow.hasPuzzleKept) && translate("back"));
    setAttributes(back, { class: failed && "primary" });
    setText(refreshLabel, translate(failed ? "retry" : "refresh"));
    setAttributes(refresh, {
      hidden: !puzzle && !needsRestart,
      class: puzzle ? "tool" : back.hidden && "primary",
      title: puzzle && translate("refresh"),
      "aria-disabled": busy || (failed && flow.secondsLeft > 0),
    });
    // A visitor who cannot see a puzzle must not have to pay for one, to reach the way without it.
    setText(noPuzzle, (paying ? method !== "work" : puzzle || timedOut) && (paying || attempt)?.challenge.no_puzzle && translate("noPuzzle"));
    setAttributes(noPuzzle, { class: flow.misses > 1 && "suggested", "aria-disabled": busy && !paying });
    setText(help, helpUrl && (puzzle || needsRestart || waiting) && translate("help"));
    setAttributes(help, { href: helpUrl });
    actions.hidden = !!puzzle || (refresh.hidden && back.hidden);
    panel.hidden = !message && !puzzle;
    // These read the styles that were set above.
    puzzle?.render(translate);
    // If two texts do not fit, the one that the visitor needs less just now gives way.
    if (puzzle && !fitText(texts) && (warning || message)) {
      (exampleOpen ? (warning ? hint : notice) : instruction).hidden = true;
      fitText(texts);
    }

    // Screen readers hear a countdown only at its start and end, and progress in steps of 25%.
    if (stateChanged || !failed || !flow.secondsLeft) {
      const quarters = Math.floor(progressShare * 4);
      // Work that is resumed announces its message first too.
      firstQuarters = waiting ? (firstQuarters ?? quarters) : undefined;
      const percentage = quarters > (firstQuarters ?? 4) && (quarters / 4).toLocaleString(language, { style: "percent" });
      const announcement = percentage || (warning && translate(warning)) || message || (LABELS[state] && label.textContent) || "";
      if (status.textContent !== announcement) status.textContent = announcement;
      status.lang = language;
    }

    shownState = state;
    // Only opening scrolls. After that, nothing may move under the finger.
    if (stateChanged && (wantsFocus || (focused && (!busy || focused.closest("[hidden],[inert]") || focused !== root.activeElement)))) focus(hadNoPuzzle);
  }

  return {
    start,
    render,
    focus,
    submit,
    focusSubmit: () => submitButton.focus(),
    changed() {
      exampleOpen = submittedEarly = false;
      flow.notice = undefined;
      host.redraw();
    },
  };
}
