// The rules and the state of one game. No DOM.

/**
 * @typedef {object} Puzzle
 * @property {number} size
 * @property {[number, number]} box A box's rows and columns.
 * @property {number[]} clues Row by row, with 0 for a blank.
 * @property {number[]} solution
 */

/**
 * @typedef {object} Position
 * @property {number[]} values
 * @property {number[][]} notes
 * @property {boolean} revealed
 */

export class Game {
  /** Every position so far, for undo. @type {Position[]} */
  #history;

  /** Whether the solution was ever shown; undo does not clear this. */
  wasRevealed = false;

  /** @param {Puzzle} puzzle */
  constructor(puzzle) {
    this.puzzle = puzzle;
    this.#history = [{ values: puzzle.clues, notes: puzzle.clues.map(() => []), revealed: false }];
  }

  get position() {
    return this.#history[this.#history.length - 1];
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
    return this.#history.length > 1 && !this.solved;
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
   * Writes a value, and removes it from the notes of the cell's peers. 0 empties the cell.
   * @param {number} cell
   * @param {number} value
   */
  fill(cell, value) {
    const { values, notes } = this.position;
    if (!this.canEdit(cell) || (values[cell] === value && notes[cell].length === 0)) return;
    this.#history.push({
      values: values.map((old, other) => (other === cell ? value : old)),
      notes: notes.map((old, other) =>
        old.filter((note) => other !== cell && !(note === value && this.arePeers(cell, other))),
      ),
      revealed: false,
    });
  }

  /**
   * @param {number} cell
   * @param {number} value
   */
  toggleNote(cell, value) {
    if (!this.canEdit(cell)) return;
    const { values, notes } = this.position;
    const toggled = notes[cell].includes(value)
      ? notes[cell].filter((note) => note !== value)
      : [...notes[cell], value].sort();
    this.#history.push({
      values: values.map((old, other) => (other === cell ? 0 : old)),
      notes: notes.map((old, other) => (other === cell ? toggled : old)),
      revealed: false,
    });
  }

  reveal() {
    if (this.over) return;
    const { solution } = this.puzzle;
    this.wasRevealed = true;
    this.#history.push({ values: solution, notes: solution.map(() => []), revealed: true });
  }

  undo() {
    if (this.canUndo) this.#history.pop();
  }
}
