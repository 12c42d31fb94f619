import { create, times } from "../dom.js";
import { grid } from "../puzzle/picture.js";

export { default as STYLE } from "../puzzle/diagram.css";

/**
 * A diagram for each of a row, a column and a box, with its one missing symbol being filled in.
 * @param {number} size
 * @param {{ rows: number, columns: number }[]} houses
 * @param {(value: number) => Node} symbol
 */
export const sudokuExample = (size, houses, symbol) =>
  houses.map(({ rows, columns }) => {
    let value = 0;
    return grid(size, "diagram", times(size * size, (cell) =>
      cell < rows * size && cell % size < columns
        ? create("div", { class: ++value === size - 1 && "answer" }, symbol(value))
        : create("div"),
    ));
  });
