/**
 * The cell that an arrow key moves to, among a grid's selectable `cells`. Left and right go in reading
 * order, so that every cell can be reached; up and down prefer the same column.
 * @param {string} key
 * @param {number} from
 * @param {number[]} cells In ascending order.
 * @param {number} columns
 * @returns {number | undefined} Undefined for any other key.
 */
export function followArrow(key, from, cells, columns) {
  const direction = /Right|Down/.test(key) ? 1 : -1;
  if (/Arrow(Left|Right)/.test(key)) return cells[cells.indexOf(from) + direction] ?? from;
  if (!/Arrow/.test(key)) return undefined;
  /** @param {number} cell */
  const rowsAhead = (cell) => (Math.floor(cell / columns) - Math.floor(from / columns)) * direction;
  /** @param {number} cell */
  const distance = (cell) => Math.abs((cell % columns) - (from % columns)) * columns + rowsAhead(cell);
  return cells.filter((cell) => rowsAhead(cell) > 0).sort((a, b) => distance(a) - distance(b))[0] ?? from;
}
