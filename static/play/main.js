// Wires the page's controls to a game.

import { Board } from "./board.js";
import { Game } from "./game.js";
import { Timer } from "./timer.js";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const settings = /** @type {HTMLFormElement} */ (byId("settings"));
const timer = new Timer(byId("timer"));

/** @type {{ game: Game, board: Board, query: URLSearchParams } | undefined} */
let current;
/** @type {AbortController | undefined} */
let loading;
let notesMode = false;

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

/** @param {URLSearchParams} query */
function showSettings(query) {
  for (const input of settings.querySelectorAll("input")) {
    if (query.get(input.name) === input.value) input.checked = true;
  }
}

async function newGame() {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const chosen = [...settings.querySelectorAll("input")].filter((input) => input.checked);
  const query = new URLSearchParams(chosen.map((input) => [input.name, input.value]));
  byId("board").setAttribute("aria-busy", "true");
  try {
    const reply = await fetch(`play/new?${query}`, { signal });
    if (!reply.ok) throw new Error(`HTTP ${reply.status}`);
    start(new Game(await reply.json()), query);
  } catch {
    if (signal.aborted) return;
    if (current) showSettings(current.query);
    setStatus("No new puzzle came. Try again in a moment.", "bad");
  }
  byId("board").setAttribute("aria-busy", "false");
}

/**
 * @param {Game} game
 * @param {URLSearchParams} query
 */
function start(game, query) {
  const { size, box } = game.puzzle;
  document.body.style.setProperty("--size", String(size));
  document.body.style.setProperty("--box-rows", String(box[0]));
  document.body.style.setProperty("--box-columns", String(box[1]));
  byId("pad").replaceChildren(...Array.from({ length: size }, (_, index) => padButton(index + 1)));
  history.replaceState(null, "", `?${query}`);

  const mayTakeFocus = document.activeElement === document.body || byId("board").contains(document.activeElement);
  current = { game, board: new Board(byId("board"), game, draw), query };
  timer.reset();
  draw();
  if (mayTakeFocus) current.board.focus({ preventScroll: true });
  setStatus(`Put 1 to ${size} in every row, column and box.`);
}

/** @param {number} value */
function padButton(value) {
  const button = document.createElement("button");
  button.className = "button";
  button.textContent = String(value);
  button.onclick = () => enter(value);
  return button;
}

function draw() {
  if (!current) return;
  const { game, board } = current;
  board.draw();
  timer.run(!game.over);

  // Not `disabled`: that would drop the focus of the button just pressed.
  const usable = { erase: game.canEdit(board.selected), undo: game.canUndo, reveal: !game.over };
  for (const [id, enabled] of Object.entries(usable)) byId(id).setAttribute("aria-disabled", String(!enabled));
  [...byId("pad").children].forEach((button, index) => {
    const placed = game.position.values.filter((value) => value === index + 1);
    button.classList.toggle("used-up", placed.length >= game.puzzle.size);
  });
}

/** Reports clashes only. Comparing with the stored solution would give it away. */
function check() {
  if (!current) return;
  const { game } = current;
  const clashes = game.clashes().size;
  if (game.solved) setStatus(`Solved in ${timer.text}${game.wasRevealed ? ", with a peek." : ". Well done!"}`, "good");
  else if (game.over) setStatus("The solution. Undo takes you back.");
  else if (clashes > 0) setStatus(`${cells(clashes)} clash.`, "bad");
  else setStatus(`No clashes so far. ${cells(game.blanksLeft)} to go.`, "good");
}

/** @param {(game: Game, cell: number) => void} move */
function play(move) {
  if (!current) return;
  const { game, board } = current;
  move(game, board.selected);
  draw();
  if (game.over || game.clashes().size > 0) check();
  else setStatus(`${cells(game.blanksLeft)} to go.`);
}

/** @param {number} value */
const enter = (value) => play((game, cell) => (notesMode ? game.toggleNote(cell, value) : game.fill(cell, value)));
const erase = () => play((game, cell) => game.fill(cell, 0));
const undo = () => play((game) => game.undo());

function toggleNotes() {
  notesMode = !notesMode;
  byId("notes").setAttribute("aria-pressed", String(notesMode));
  byId("pad").classList.toggle("notes-mode", notesMode);
  setStatus(notesMode ? "Numbers now go in as notes." : "Numbers now fill the cell.");
}

/**
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function commandFor({ key, code, ctrlKey, metaKey }) {
  const letter = key.toLowerCase();
  if (ctrlKey || metaKey) return letter === "z" ? undo : undefined;
  // On a French keyboard the digit keys give other characters unless Shift is held.
  const digit = Number(/^\d$/.test(key) ? key : /^Digit(\d)$/.exec(code)?.[1]);
  if (digit === 0 || key === "Backspace" || key === "Delete") return erase;
  if (current && digit <= current.game.puzzle.size) return () => enter(digit);
  if (letter === "n") return toggleNotes;
  return letter === "u" ? undo : undefined;
}

byId("board").addEventListener("keydown", (event) => {
  if (event.altKey) return;
  const command = commandFor(event);
  command?.();
  if (command || (!event.metaKey && current?.board.navigate(event))) event.preventDefault();
});

// Keys work only on the board, so return the focus to it after a mouse click or a tap. A click from
// the keyboard has `detail` 0, and leaves the focus where it is.
document.addEventListener("click", ({ detail }) => {
  if (detail > 0) current?.board.focus({ preventScroll: true });
});

settings.onchange = newGame;
byId("new").onclick = newGame;
byId("notes").onclick = toggleNotes;
byId("erase").onclick = erase;
byId("undo").onclick = undo;
byId("check").onclick = check;
byId("reveal").onclick = () => play((game) => game.reveal());

showSettings(new URLSearchParams(location.search));
newGame();
