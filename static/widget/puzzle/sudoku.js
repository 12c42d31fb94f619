/** @import { StringKey } from "../language.js" */
/** @import { Puzzle, PuzzleHost } from "./kinds.js" */
import { button, create, icon, setAttributes, times } from "../dom.js";
import { digitOf, hasAltGr } from "../../play/keys.js";
import { followArrow } from "./arrows.js";
import { isSecondHalf } from "./double-click.js";
import { createBoard, createCanvas, decodePng, paintSymbol } from "./picture.js";

/**
 * A sudoku of any size. `image` shows the clues, `candidates` is a strip with one square for each
 * symbol, and `blanks` is in solving order.
 * @param {{ size: number, box: [number, number], blanks: number[], image: string, candidates: string, monochrome: boolean }} challenge
 * @param {PuzzleHost} host
 * @returns {Promise<Puzzle>}
 */
export async function sudoku({ size, box: [boxRows, boxColumns], blanks, image, candidates, monochrome }, host) {
  const strip = await decodePng(candidates);
  /** @type {Map<number, number>} Each cell's value, in the order of entry. */
  const entries = new Map();
  let selected = blanks[0];
  /** Whether the visitor chose the selected cell, and did not just fill the last one. */
  let isEditing = false;
  /** The cell that the latest click on a symbol filled, and when. */
  let lastClick = { cell: selected, time: 0 };

  /** @type {(cell: number) => number} */
  const rowOf = (cell) => Math.floor(cell / size);
  /** @type {(cell: number) => number} */
  const columnOf = (cell) => cell % size;
  /** @type {{ question: StringKey, rows: number, columns: number }[]} A row, a column and a box. */
  const houses = [
    { question: "askRow", rows: 1, columns: size },
    { question: "askColumn", rows: size, columns: 1 },
    { question: "askBox", rows: boxRows, columns: boxColumns },
  ];
  /** @type {(house: typeof houses[0], cell: number) => number} The top left cell of the house that holds `cell`. */
  const cornerOf = ({ rows, columns }, cell) => cell - (rowOf(cell) % rows) * size - (columnOf(cell) % columns);
  /** @type {(house: typeof houses[0], a: number, b: number) => boolean} */
  const share = (house, a, b) => a !== b && cornerOf(house, a) === cornerOf(house, b);
  /** @type {(a: number, b: number) => boolean} */
  const arePeers = (a, b) => houses.some((house) => share(house, a, b));
  /** @type {(cell: number) => boolean} */
  const clashes = (cell) => [...entries].some(([other, value]) => value === entries.get(cell) && arePeers(cell, other));
  const nextBlank = () => blanks.find((cell) => !entries.has(cell));
  const hasClash = () => blanks.some(clashes);
  const isFull = () => entries.size === blanks.length;
  const isDone = () => isFull() && !isEditing;
  /** The house in which the selected cell is the only one missing, if there is one. */
  const guide = () => houses.find((house) => !isDone() && blanks.every((cell) => entries.has(cell) || !share(house, cell, selected)));

  /** @param {number} cell */
  function select(cell, isChosen = true) {
    selected = cell;
    isEditing = isChosen;
    host.changed();
    cells[cell].focus();
  }

  /**
   * On a full board the latest entry stays selected, so another symbol replaces it.
   * @param {number} value
   */
  function enter(value) {
    entries.delete(selected);
    entries.set(selected, value);
    select(nextBlank() ?? selected, false);
  }

  /** As Backspace in a text field: on an empty blank, it takes back the latest entry. */
  function erase(orLatest = true) {
    const cell = orLatest && !entries.has(selected) ? [...entries.keys()].pop() ?? selected : selected;
    entries.delete(cell);
    select(cell);
  }

  // A click with `detail` 0 comes from the keyboard or assistive technology, so move the focus to the next step.
  const cells = times(size * size, (cell) => {
    const element = blanks.includes(cell)
      ? button({ "data-cell": cell, part: "cell", class: "blank" }, ({ detail }) => {
          select(cell);
          if (!detail) choices[(entries.get(cell) ?? 1) - 1].focus();
        })
      : create("div");
    element.classList.toggle("box-top", rowOf(cell) % boxRows === 0);
    element.classList.toggle("box-left", columnOf(cell) % boxColumns === 0);
    return element;
  });
  /** @type {Map<HTMLCanvasElement, number>} The canvases of the picker and the example, with their values. */
  const symbols = new Map();
  /** @param {number} value */
  function symbol(value) {
    const canvas = createCanvas(88);
    symbols.set(canvas, value);
    return canvas;
  }
  const choices = times(size, (index) =>
    button({ "data-value": index + 1, part: "choice" }, (click) => {
      const { detail, timeStamp } = click;
      // However slow a double click or tap is, its second half cannot be meant for a blank where it would clash.
      const isSlip = isSecondHalf(click, lastClick.time) || (detail > 1 && arePeers(selected, lastClick.cell));
      if (isSlip && entries.get(lastClick.cell) === index + 1) return cells[selected].focus();
      lastClick = { cell: selected, time: timeStamp };
      enter(index + 1);
      if (!detail && isFull()) host.focusSubmit();
    }, symbol(index + 1)),
  );
  const eraser = button({ part: "erase", class: "tool" }, () => erase(), icon("M9 5h12v14H9l-7-7zm3 4.5 5 5m0-5-5 5"));
  const frame = create("span", { class: "frame" });
  const board = await createBoard(image, size, [...cells, frame]);
  const picker = create("div", { class: "picker", part: "picker", role: "group" }, ...choices, eraser);

  board.onkeydown = picker.onkeydown = (event) => {
    const { key, target } = event;
    if ((event.ctrlKey || event.metaKey || event.altKey) && !hasAltGr(event)) return;
    const keys = [...choices, eraser];
    const inPicker = event.currentTarget === picker;
    const destination = inPicker
      ? followArrow(key, keys.indexOf(/** @type {any} */ (target)), [...keys.keys()], keys.length)
      : followArrow(key, selected, [...blanks].sort((a, b) => a - b), size);
    // A key that is held down must not fill one blank after another.
    const value = !event.repeat && digitOf(event);

    if (destination !== undefined) {
      if (inPicker) keys[destination].focus();
      else select(destination);
    } else if (value && value <= size) enter(value);
    else if (key === "Backspace" || key === "Delete") erase(key === "Backspace");
    else if (key === "Escape" && inPicker) select(selected, isEditing);
    else if (key === "Enter" && !inPicker && isFull()) host.submit();
    else return;
    event.preventDefault();
  };

  return {
    rule: "sudoku",
    step: () => (isDone() && !hasClash() ? "full" : guide()?.question),
    unfinished: "fillAll",
    monochrome,
    board,
    picker,
    example: async () => (await host.load("sudoku-example.js")).sudokuExample(size, houses, symbol),
    render(translate) {
      const house = guide();
      frame.hidden = !house;
      if (house) {
        const corner = cornerOf(house, selected);
        frame.style.gridArea = `${rowOf(corner) + 1}/${columnOf(corner) + 1}/span ${house.rows}/span ${house.columns}`;
      }
      cells.forEach((element, cell) => {
        element.classList.toggle("peer", !house && !isDone() && arePeers(cell, selected));
        element.classList.toggle("outside", !!house && cornerOf(house, cell) !== cornerOf(house, selected));
      });
      for (const cell of blanks) {
        const element = cells[cell];
        const value = entries.get(cell);
        element.classList.toggle("clash", clashes(cell));
        if (value) paintSymbol(/** @type {HTMLCanvasElement | null} */ (element.firstChild) ?? element.appendChild(createCanvas(144)), strip, value, monochrome);
        else element.replaceChildren();
        const label = [
          translate("cell", { row: rowOf(cell) + 1, column: columnOf(cell) + 1 }),
          translate(value ? "symbol" : "empty", { value: value ?? 0 }),
          clashes(cell) && translate("clash"),
        ];
        setAttributes(element, { tabindex: cell === selected ? 0 : -1, "aria-current": cell === selected && !isDone(), "aria-label": label.filter(Boolean).join(". ") });
      }
      symbols.forEach((value, canvas) => paintSymbol(canvas, strip, value, monochrome));
      setAttributes(picker, { "aria-label": translate("picker") });
      choices.forEach((choice, index) =>
        setAttributes(choice, { "aria-label": translate("symbol", { value: index + 1 }), "aria-pressed": `${!isDone() && entries.get(selected) === index + 1}` }),
      );
      setAttributes(eraser, { title: translate("erase"), "aria-label": translate("erase"), "aria-disabled": !entries.size });
    },
    focus() {
      selected = nextBlank() ?? selected;
      isEditing = false;
      cells[selected].focus();
    },
    solution: () => (isFull() ? Object.fromEntries(entries) : undefined),
    warning: () => hasClash() && "clash",
  };
}
