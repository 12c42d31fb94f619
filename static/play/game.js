// The rules and the state of one game. No DOM.

import { inRange, parsePuzzle } from "./puzzle.js";

/** @typedef {["fill" | "note" | "reveal", number, number]} Move Its kind, cell and value. Filling with 0 erases. */

/**
 * @typedef {object} Position
 * @property {number[]} values
 * @property {number[][]} notes
 * @property {boolean} revealed
 */

export class Game {
  /** Every move, those undone included. @type {Move[]} */
  #moves = [];

  /** The start, and the position after each move that is not undone. @type {Position[]} */
  #positions;

  /** The time played, in milliseconds. */
  elapsed = 0;

  /** Whether the solution was ever shown; undo does not clear this. */
  wasRevealed = false;

  /**
   * @param {import("./puzzle.js").Puzzle} puzzle
   * @param {string} level
   */
  constructor(puzzle, level) {
    this.puzzle = puzzle;
    /** @type {import("./puzzle.js").Settings} */
    this.settings = { size: String(puzzle.size), level };
    this.selected = Math.max(puzzle.clues.indexOf(0), 0);
    this.#positions = [{ values: puzzle.clues, notes: puzzle.clues.map(() => []), revealed: false }];
  }

  /**
   * The reverse of `toJSON`. It plays the moves again, and throws on what no game could have saved.
   * @param {any} data
   */
  static parse({ puzzle, level, moves, played, selected, elapsed, wasRevealed }) {
    const game = new Game(parsePuzzle(puzzle), level);
    const valid =
      typeof level === "string" &&
      moves.every((/** @type {Move} */ move) => game.play(move)) &&
      inRange(played, 0, moves.length) &&
      inRange(selected, 0, puzzle.clues.length - 1) &&
      inRange(elapsed, 0, Number.MAX_SAFE_INTEGER);
    if (!valid) throw new Error("Not a game");
    game.#positions.length = played + 1;
    return Object.assign(game, { selected, elapsed, wasRevealed: wasRevealed === true });
  }

  toJSON() {
    const { puzzle, settings, selected, elapsed, wasRevealed } = this;
    return { puzzle, level: settings.level, moves: this.#moves, played: this.#played, selected, elapsed, wasRevealed };
  }

  get #played() {
    return this.#positions.length - 1;
  }

  get position() {
    return this.#positions[this.#played];
  }

  get untouched() {
    return this.#moves.length === 0;
  }

  get blanksLeft() {
    return this.position.values.filter((value) => value === 0).length;
  }

  /** Full and within the rules, whether by the player or by revealing. */
  get over() {
    return this.blanksLeft === 0 && this.clashes().size === 0;
  }

  get solved() {
    return this.over && !this.position.revealed;
  }

  get canUndo() {
    return this.#played > 0 && !this.solved;
  }

  get canRedo() {
    return this.#played < this.#moves.length;
  }

  /** @param {number} cell */
  canEdit(cell) {
    return this.puzzle.clues[cell] === 0 && !this.over;
  }

  /** @param {number} cell */
  locate(cell) {
    return { row: Math.floor(cell / this.puzzle.size), column: cell % this.puzzle.size };
  }

  /**
   * Whether two different cells share a row, a column or a box.
   * @param {number} first
   * @param {number} second
   */
  arePeers(first, second) {
    const [a, b] = [this.locate(first), this.locate(second)];
    const [height, width] = this.puzzle.box;
    const sameBox =
      Math.floor(a.row / height) === Math.floor(b.row / height) &&
      Math.floor(a.column / width) === Math.floor(b.column / width);
    return first !== second && (a.row === b.row || a.column === b.column || sameBox);
  }

  /** The cells whose value is repeated in their row, column or box. */
  clashes() {
    const { values } = this.position;
    /** @param {number} cell */
    const clashing = (cell) =>
      values[cell] !== 0 && values.some((value, other) => value === values[cell] && this.arePeers(cell, other));
    return new Set([...values.keys()].filter(clashing));
  }

  /**
   * @param {Move} move
   * @returns {boolean} Whether the move was allowed and changed something.
   */
  play(move) {
    const next = this.#after(move);
    if (!next) return false;
    this.clearRedo();
    this.#moves.push(move);
    this.#positions.push(next);
    this.wasRevealed ||= next.revealed;
    return true;
  }

  undo() {
    if (this.canUndo) this.#positions.pop();
  }

  redo() {
    const next = this.canRedo && this.#after(this.#moves[this.#played]);
    if (next) this.#positions.push(next);
  }

  clearRedo() {
    this.#moves.length = this.#played;
  }

  /**
   * @param {Move} move
   * @returns {Position | undefined}
   */
  #after([kind, cell, value]) {
    const { size, solution } = this.puzzle;
    if (kind === "reveal" && !this.over) return { values: solution, notes: solution.map(() => []), revealed: true };
    if (!this.canEdit(cell)) return;
    if (kind === "fill" && inRange(value, 0, size)) return this.#afterFill(cell, value);
    if (kind === "note" && inRange(value, 1, size)) return this.#afterNote(cell, value);
  }

  /**
   * Writes a value, and removes it from the notes of the cell's peers.
   * @param {number} cell
   * @param {number} value
   */
  #afterFill(cell, value) {
    const { values, notes } = this.position;
    if (values[cell] === value && notes[cell].length === 0) return;
    return {
      values: values.map((old, other) => (other === cell ? value : old)),
      notes: notes.map((old, other) =>
        old.filter((note) => other !== cell && !(note === value && this.arePeers(cell, other))),
      ),
      revealed: false,
    };
  }

  /**
   * Toggles a note, which takes the place of the cell's value.
   * @param {number} cell
   * @param {number} value
   */
  #afterNote(cell, value) {
    const { values, notes } = this.position;
    const toggled = notes[cell].includes(value)
      ? notes[cell].filter((note) => note !== value)
      : [...notes[cell], value].sort();
    return {
      values: values.map((old, other) => (other === cell ? 0 : old)),
      notes: notes.map((old, other) => (other === cell ? toggled : old)),
      revealed: false,
    };
  }
}
