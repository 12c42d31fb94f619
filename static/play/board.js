// Shows a game as an ARIA grid, and moves its selection.

/** @typedef {import("./game.js").Game} Game */

export class Board {
  #root;
  #onSelect;

  /** @type {HTMLElement[]} */
  #cells = [];

  /**
   * @param {HTMLElement} root
   * @param {Game} game
   * @param {() => void} onSelect
   */
  constructor(root, game, onSelect) {
    this.#root = root;
    this.game = game;
    this.#onSelect = onSelect;

    const { size } = game.puzzle;
    root.setAttribute("role", "grid");
    root.setAttribute("aria-label", `Sudoku, ${size} by ${size}`);
    root.replaceChildren(...Array.from({ length: size }, (_, row) => this.#buildRow(row)));
  }

  get hasFocus() {
    return this.#root.contains(document.activeElement);
  }

  /** @param {FocusOptions} [options] */
  focus(options) {
    this.#cells[this.game.selected].focus(options);
  }

  /**
   * Moves the selection if this is a key for that.
   * @param {KeyboardEvent} event
   */
  navigate({ key, ctrlKey }) {
    const { size } = this.game.puzzle;
    const { row, column } = this.game.locate(this.game.selected);
    const last = size - 1;
    /** @type {Record<string, [number, number] | undefined>} */
    const targets = {
      ArrowUp: [Math.max(row - 1, 0), column],
      ArrowDown: [Math.min(row + 1, last), column],
      ArrowLeft: [row, Math.max(column - 1, 0)],
      ArrowRight: [row, Math.min(column + 1, last)],
      Home: [ctrlKey ? 0 : row, 0],
      End: [ctrlKey ? last : row, last],
    };
    const target = targets[key];
    if (target) this.#select(target[0] * size + target[1]);
    return Boolean(target);
  }

  draw() {
    const { game } = this;
    const { values, notes } = game.position;
    const { over } = game;
    const clashes = game.clashes();
    this.#root.classList.toggle("solved", game.solved);

    this.#cells.forEach((element, cell) => {
      const value = values[cell];
      const selected = cell === game.selected;
      element.tabIndex = selected ? 0 : -1;
      element.setAttribute("aria-selected", String(selected && !over));
      element.setAttribute("aria-label", this.#describe(cell, clashes.has(cell)));
      element.classList.toggle("clash", clashes.has(cell));
      element.classList.toggle("peer", !over && game.arePeers(cell, game.selected));
      element.classList.toggle("same-value", !over && value !== 0 && value === values[game.selected]);
      if (notes[cell].length > 0) element.replaceChildren(this.#buildNotes(notes[cell]));
      else element.textContent = value === 0 ? "" : String(value);
    });
  }

  /** @param {number} cell */
  #select(cell) {
    this.game.selected = cell;
    this.#onSelect();
    this.focus();
  }

  /**
   * @param {number} cell
   * @param {boolean} clashing
   */
  #describe(cell, clashing) {
    const { values, notes } = this.game.position;
    const { row, column } = this.game.locate(cell);
    return [
      values[cell] || "Empty",
      this.game.puzzle.clues[cell] !== 0 && "given",
      clashing && "clashes",
      notes[cell].length > 0 && `notes ${notes[cell].join(" ")}`,
      `row ${row + 1}, column ${column + 1}`,
    ]
      .filter(Boolean)
      .join(", ");
  }

  /** @param {number} row */
  #buildRow(row) {
    const { size, box, clues } = this.game.puzzle;
    const [height, width] = box;
    const line = document.createElement("div");
    line.setAttribute("role", "row");
    for (let column = 0; column < size; column++) {
      const cell = row * size + column;
      const element = line.appendChild(document.createElement("div"));
      element.className = "cell";
      element.setAttribute("role", "gridcell");
      element.setAttribute("aria-readonly", String(clues[cell] !== 0));
      element.classList.toggle("top", row % height === 0);
      element.classList.toggle("bottom", row % height === height - 1);
      element.classList.toggle("left", column % width === 0);
      element.classList.toggle("right", column % width === width - 1);
      element.style.setProperty("--diagonal", String(row + column));
      // A screen reader may click a cell without focusing it, or focus it without a click.
      element.onclick = element.onfocus = () => cell !== this.game.selected && this.#select(cell);
      this.#cells.push(element);
    }
    return line;
  }

  /** @param {number[]} notes */
  #buildNotes(notes) {
    const grid = document.createElement("div");
    grid.className = "notes";
    grid.setAttribute("aria-hidden", "true");
    for (let value = 1; value <= this.game.puzzle.size; value++) {
      grid.appendChild(document.createElement("span")).textContent = notes.includes(value) ? `${value} ` : "";
    }
    return grid;
  }
}
