/** @import { Puzzle, PuzzleHost } from "../puzzle/kinds.js" */
import { TICK, button, create, icon, setAttributes, times } from "../dom.js";
import { followArrow } from "../puzzle/arrows.js";
import { isSecondHalf } from "../puzzle/double-click.js";
import { createBoard, grid } from "../puzzle/picture.js";
import DIAGRAM_STYLE from "../puzzle/diagram.css";
import MATCH_STYLE from "./match.css";

export const STYLE = DIAGRAM_STYLE + MATCH_STYLE;

const TRIANGLE = "m12 5 8 14H4z";
const EXAMPLE_TILES = ["M6 6h12v12H6z", "m5 8 15-3-5 15z", "M12 5v14M5 12h14", "m6 5 13 7-13 7z"];

/**
 * "Pick every picture of the same kind". The image's top row is the sample, and the rest are tiles.
 * @param {{ rows: number, columns: number, image: string, monochrome: boolean }} challenge
 * @param {PuzzleHost} host
 * @returns {Promise<Puzzle>}
 */
export async function match({ rows, columns, image, monochrome }, host) {
  /** @type {Set<number>} */
  const picked = new Set();
  let selected = 0;
  let lastClickTime = 0;

  /** @param {number} tile */
  function select(tile) {
    selected = tile;
    host.changed();
    tiles[tile].focus();
  }

  const tiles = times(rows * columns, (tile) =>
    button({ "data-cell": tile, part: "cell" }, (click) => {
      if (tile === selected && isSecondHalf(click, lastClickTime)) return;
      lastClickTime = click.timeStamp;
      if (!picked.delete(tile)) picked.add(tile);
      select(tile);
    }, icon(TICK)),
  );
  const board = await createBoard(image, columns, [create("div", { class: "sample" }), ...tiles]);
  board.onkeydown = (event) => {
    const destination = followArrow(event.key, selected, [...tiles.keys()], columns);
    if (destination === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    select(destination);
  };

  return {
    rule: "match",
    unfinished: "pickOne",
    monochrome,
    board,
    example: async () => [
      grid(1, "diagram", [create("div", {}, icon(TRIANGLE))]),
      icon("M4 12h16m-6-6 6 6-6 6"),
      grid(2, "diagram", EXAMPLE_TILES.map((path, tile) => create("div", { class: tile % 2 > 0 && "answer" }, icon(path)))),
    ],
    render(translate) {
      tiles.forEach((element, tile) =>
        setAttributes(element, {
          tabindex: tile === selected ? 0 : -1,
          "aria-pressed": `${picked.has(tile)}`,
          "aria-label": translate("cell", { row: Math.floor(tile / columns) + 1, column: (tile % columns) + 1 }),
        }),
      );
    },
    focus: () => tiles[selected].focus(),
    solution: () => (picked.size ? [...picked].sort((a, b) => a - b) : undefined),
  };
}
