// Wires the page's controls to its games.

import { Board } from "./board.js";
import { Game } from "./game.js";
import { digitOf, hasAltGr, letterOf } from "./keys.js";
import { fetchPuzzle } from "./puzzle.js";
import { load, save } from "./storage.js";
import { Timeline } from "./timeline.js";
import { Timer } from "./timer.js";

/** @typedef {import("./puzzle.js").Settings} Settings */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const options = [...byId("settings").querySelectorAll("input")];
const timer = new Timer(byId("timer"));

let state = { timeline: new Timeline(), notesMode: false };
/** @type {Board | undefined} */
let board;
/** The request for a new game, while it is still wanted. @type {Promise<unknown> | undefined} */
let request;

/**
 * @param {string} text
 * @param {"" | "good" | "bad"} [tone]
 */
function setStatus(text, tone = "") {
  const status = byId("status");
  if (status.textContent !== text) status.textContent = text;
  status.dataset.tone = tone;
}

/** @param {number} count */
const cells = (count) => (count === 1 ? "1 cell" : `${count} cells`);

/**
 * @param {(option: HTMLInputElement) => boolean} isChosen
 * @returns {Settings}
 */
const readSettings = (isChosen) => Object.fromEntries(options.filter(isChosen).map(({ name, value }) => [name, value]));

/** @param {Settings} settings */
function showSettings(settings) {
  for (const option of options) {
    if (settings[option.name] === option.value) option.checked = true;
  }
}

/** Goes on with a saved game that fits the page's address, or else asks for a new one. */
function resume() {
  state = load() ?? state;
  request = undefined;
  const query = new URLSearchParams(location.search);
  const wanted = readSettings(({ name, value }) => query.get(name) === value);
  const game = state.timeline.find(wanted);
  if (game) {
    state.timeline.open(game);
    update();
  } else {
    showSettings(wanted);
    newGame();
  }
}

async function newGame() {
  const settings = readSettings((option) => option.checked);
  const own = (request = fetchPuzzle(settings));
  draw();
  setStatus("Getting a new puzzle…");
  const result = await own;
  if (request !== own) return;
  request = undefined;

  if ("failure" in result) {
    draw();
    setStatus(`No new puzzle came. ${result.failure}`, "bad");
    return;
  }
  const replaced = state.timeline.game;
  state.timeline.open(new Game(result.puzzle, settings.level));
  update();
  if (replaced && !replaced.untouched && !replaced.over) setStatus("New game. Undo brings the last one back.");
}

/** @param {Game} game */
function buildBoard(game) {
  const { size, box } = game.puzzle;
  document.body.style.setProperty("--size", String(size));
  document.body.style.setProperty("--box-rows", String(box[0]));
  document.body.style.setProperty("--box-columns", String(box[1]));

  const mayTakeFocus = document.activeElement?.matches("body, #board *, #pad *");
  byId("pad").replaceChildren(...Array.from({ length: size }, (_, index) => padButton(index + 1)));
  const built = new Board(byId("board"), game, draw);
  built.draw();
  if (mayTakeFocus) built.focus({ preventScroll: true });
  return built;
}

/** @param {number} value */
function padButton(value) {
  const button = document.createElement("button");
  button.className = "button";
  button.textContent = String(value);
  button.onclick = () => enter(value);
  return button;
}

/** Shows the state, and saves it. */
function draw() {
  const { timeline, notesMode } = state;
  const { game } = timeline;
  byId("board").setAttribute("aria-busy", String(Boolean(request)));
  byId("notes").setAttribute("aria-pressed", String(notesMode));
  byId("pad").classList.toggle("notes-mode", notesMode);

  // Not `disabled`: that would drop the focus of the button just pressed.
  const usable = {
    undo: timeline.canUndo || (game && request),
    redo: timeline.canRedo,
    erase: game?.canEdit(game.selected),
    check: game,
    reveal: game && !game.over,
  };
  for (const [id, enabled] of Object.entries(usable)) byId(id).setAttribute("aria-disabled", String(!enabled));

  // A link to another size or level must not flash the saved game first.
  if (!game || (request && !board)) return;
  if (board?.game === game) board.draw();
  else board = buildBoard(game);
  [...byId("pad").children].forEach((button, index) => {
    const placed = game.position.values.filter((value) => value === index + 1);
    button.classList.toggle("used-up", placed.length >= game.puzzle.size);
  });
  if (!request) {
    showSettings(game.settings);
    const search = `?${new URLSearchParams(game.settings)}`;
    if (location.search !== search) history.replaceState(null, "", search);
  }
  timer.tick(game);
  save(state);
}

/** Reports clashes only. Comparing with the stored solution would give it away. */
function check() {
  const game = board?.game;
  if (!game) return;
  const clashes = game.clashes().size;
  if (game.solved) setStatus(`Solved in ${timer.text}${game.wasRevealed ? ", with a peek." : ". Well done!"}`, "good");
  else if (game.over) setStatus("The solution. Undo takes you back.");
  else if (clashes > 0) setStatus(`${cells(clashes)} clash.`, "bad");
  else setStatus(`No clashes so far. ${cells(game.blanksLeft)} to go.`, "good");
}

/** Draws the game, and says how it stands. */
function update() {
  draw();
  const game = board?.game;
  if (!game) return;
  if (game.over || game.clashes().size > 0) check();
  else if (game.untouched) setStatus(`Put 1 to ${game.puzzle.size} in every row, column and box.`);
  else setStatus(`${cells(game.blanksLeft)} to go.`);
}

/**
 * @param {import("./game.js").Move[0]} kind
 * @param {number} [value]
 */
function play(kind, value = 0) {
  if (!board) return;
  state.timeline.game?.play([kind, board.game.selected, value]);
  update();
}

/** @param {number} value */
const enter = (value) => play(state.notesMode ? "note" : "fill", value);
const erase = () => play("fill", 0);

/** While a new game is on its way, that is what is undone. */
function undo() {
  const { game } = state.timeline;
  if (!game) return;
  if (request) request = undefined;
  else state.timeline.undo();
  updateAfter(game, "Earlier game. Redo returns to the newer one.");
}

function redo() {
  const { game } = state.timeline;
  state.timeline.redo();
  updateAfter(game, "Newer game. Undo returns to the earlier one.");
}

/**
 * Draws the game, and gives `notice` if it is no longer `previous`. A finished game says that it is finished instead.
 * @param {Game | undefined} previous
 * @param {string} notice
 */
function updateAfter(previous, notice) {
  update();
  const { game } = state.timeline;
  if (game !== previous && !game?.over) setStatus(notice);
}

function toggleNotes() {
  state.notesMode = !state.notesMode;
  draw();
  setStatus(state.notesMode ? "Numbers now go in as notes." : "Numbers now fill the cell.");
}

/**
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function commandFor(event) {
  const letter = letterOf(event);
  if ((event.ctrlKey || event.metaKey) && !hasAltGr(event)) {
    if (letter === "z") return event.shiftKey ? redo : undo;
    return letter === "y" && event.ctrlKey ? redo : undefined;
  }
  // Plain keys work only on the board, so that speech input does not set them off (WCAG 2.1.4).
  if (!board?.hasFocus) return;
  const digit = digitOf(event);
  if (digit === 0 || event.key === "Backspace" || event.key === "Delete") return erase;
  if (digit) return () => enter(digit);
  if (letter === "n") return toggleNotes;
  if (letter === "u") return undo;
  if (letter === "r") return redo;
}

function saveTime() {
  timer.tick();
  if (board) save(state);
}

document.addEventListener("keydown", (event) => {
  if (event.altKey && !hasAltGr(event)) return;
  const command = commandFor(event);
  command?.();
  if (command || (!event.metaKey && board?.hasFocus && board.navigate(event))) event.preventDefault();
});

// Return the focus to the board after a mouse click or a tap, so that its keys go on working. A click from
// the keyboard has `detail` 0, and leaves the focus where it is.
document.addEventListener("click", ({ detail }) => {
  if (detail > 0) board?.focus({ preventScroll: true });
});

byId("settings").onchange = newGame;
// A double click is one slip, and takes one Undo.
byId("new").onclick = ({ detail }) => detail < 2 && newGame();
byId("notes").onclick = toggleNotes;
byId("erase").onclick = erase;
byId("undo").onclick = undo;
byId("redo").onclick = redo;
byId("check").onclick = check;
byId("reveal").onclick = () => play("reveal");

document.addEventListener("visibilitychange", () => document.hidden && saveTime());
addEventListener("pagehide", saveTime);
// While this page lay in the back/forward cache, another copy of it may have played on.
addEventListener("pageshow", ({ persisted }) => persisted && resume());
resume();
