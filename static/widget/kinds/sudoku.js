/** @import { Puzzle, PuzzleHost } from "../puzzle/registry.js" */
import { button, create, setAttributes, times } from "../dom.js";
import { followArrow } from "../puzzle/arrows.js";
import { createBoard, crop, decodePng, grid } from "../puzzle/picture.js";
import { KINDS } from "../puzzle/registry.js";

KINDS.sudoku = sudoku;

/**
 * A sudoku of any size. `image` shows the clues, and `candidates` is a strip with one square for each symbol.
 * @param {{ size: number, box: [number, number], blanks: number[], image: string, candidates: string, monochrome: boolean }} challenge
 * @param {PuzzleHost} host
 * @returns {Promise<Puzzle>}
 */
async function sudoku({ size, box: [boxRows, boxColumns], blanks, image, candidates, monochrome }, host) {
  const strip = await decodePng(candidates);
  /** @type {Record<number, number>} */
  const entries = {};
  let selected = blanks[0];

  /** @type {(value: number, pixels: number) => HTMLCanvasElement} */
  const symbol = (value, pixels) => crop(strip, (value - 1) * strip.height, 0, strip.height, pixels);
  /** @type {(cell: number) => number} */
  const rowOf = (cell) => Math.floor(cell / size);
  /** @type {(cell: number) => number} */
  const columnOf = (cell) => cell % size;
  /** @type {(cell: number) => number} */
  const boxOf = (cell) => Math.floor(rowOf(cell) / boxRows) * size + Math.floor(columnOf(cell) / boxColumns);
  const units = [rowOf, columnOf, boxOf];
  /** @type {(a: number, b: number) => boolean} */
  const arePeers = (a, b) => a !== b && units.some((unitOf) => unitOf(a) === unitOf(b));
  /** @type {(cell: number) => boolean} */
  const clashes = (cell) => blanks.some((other) => entries[cell] && entries[cell] === entries[other] && arePeers(cell, other));
  /** The first empty blank from the selected one on, wrapping around. */
  const nextBlank = () => [...blanks.filter((cell) => cell >= selected), ...blanks].find((cell) => !entries[cell]);

  /** @param {number} cell */
  function select(cell) {
    selected = cell;
    host.changed();
    cells[cell].focus();
  }

  /** @param {number} value 0 erases. */
  function enter(value) {
    entries[selected] = value;
    cells[selected].replaceChildren(value ? symbol(value, 640 / size) : "");
    select(nextBlank() ?? selected);
  }

  // A click with `detail` 0 comes from the keyboard or assistive technology, so move the focus to the next step.
  const cells = times(size * size, (cell) => {
    const element = blanks.includes(cell)
      ? button({ "data-cell": cell, part: "cell" }, ({ detail }) => {
          select(cell);
          if (!detail) choices[(entries[cell] || 1) - 1].focus();
        })
      : create("div");
    element.classList.toggle("box-top", rowOf(cell) % boxRows === 0);
    element.classList.toggle("box-left", columnOf(cell) % boxColumns === 0);
    return element;
  });
  const choices = times(size, (index) =>
    button({ "data-value": index + 1, part: "choice" }, ({ detail }) => {
      enter(index + 1);
      if (!detail && nextBlank() === undefined) host.focusSubmit();
    }, symbol(index + 1, 88)),
  );
  const board = await createBoard(image, size, cells);
  const picker = grid(boxColumns, "picker", choices);

  board.onkeydown = picker.onkeydown = (event) => {
    const { key, code, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const choice = choices.indexOf(/** @type {any} */ (target));
    const inPicker = choice >= 0;
    const destination = inPicker ? followArrow(key, choice, [...choices.keys()], boxColumns) : followArrow(key, selected, blanks, size);
    // `code` is for keyboard layouts, such as the French, whose digit keys type other characters.
    const value = Number(key) || Number(code.split("Digit")[1]);

    if (destination !== undefined) {
      if (inPicker) choices[destination].focus();
      else select(destination);
    } else if (value > 0 && value <= size) enter(value);
    else if (key === "Backspace" || key === "Delete") {
      // As in a text field: on an empty blank, it erases the previous one.
      if (key === "Backspace" && !entries[selected]) selected = blanks[blanks.indexOf(selected) - 1] ?? selected;
      enter(0);
    } else if (key === "Escape" && inPicker) select(selected);
    else if (key === "Enter" && !inPicker && nextBlank() === undefined) host.submit();
    else return;
    event.preventDefault();
  };

  return {
    instruction: "sudoku",
    unfinished: "fillAll",
    monochrome,
    board,
    picker,
    // Three diagrams: a row, a column and a box, each with its one missing symbol being filled in.
    example: units.map((unitOf) => {
      let value = 0;
      return grid(size, "diagram", times(size * size, (cell) =>
        unitOf(cell) ? create("div") : create("div", { class: ++value === size - 1 ? "answer" : "given" }, symbol(value, 40)),
      ));
    }),
    render(translate) {
      setAttributes(picker, { role: "group", part: "picker", "aria-label": translate("picker") });
      choices.forEach((choice, index) =>
        setAttributes(choice, { "aria-label": translate("symbol", { value: index + 1 }), "aria-pressed": `${entries[selected] === index + 1}` }),
      );
      cells.forEach((element, cell) => element.classList.toggle("peer", arePeers(cell, selected)));
      for (const cell of blanks) {
        const value = entries[cell];
        const label = [
          translate("cell", { row: rowOf(cell) + 1, column: columnOf(cell) + 1 }),
          translate(value ? "symbol" : "empty", { value }),
          ...(clashes(cell) ? [translate("clash")] : []),
        ];
        cells[cell].classList.toggle("clash", clashes(cell));
        setAttributes(cells[cell], { tabindex: cell === selected ? 0 : -1, "aria-current": cell === selected, "aria-label": label.join(". ") });
      }
    },
    focus: () => select(nextBlank() ?? selected),
    solution: () => (nextBlank() === undefined ? entries : undefined),
    warning: () => blanks.some(clashes) && "clash",
  };
}
