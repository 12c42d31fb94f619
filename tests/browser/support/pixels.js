/**
 * Solves an open puzzle from the pixels of its canvases. It needs `distortion = "off"`.
 * Runs in the page and uses nothing outside itself, so that any browser driver can send it there.
 * Returns the selectors to click, in order.
 */
export function readPuzzle(element) {
  const root = element.shadowRoot;
  const board = root.querySelector("[part=board] canvas");
  const cells = [...root.querySelectorAll("[data-cell]")].map((cell) => Number(cell.dataset.cell));

  /** The pixels of one square of a canvas, scaled to 32×32 on white. */
  const thumbnail = (canvas, x, y, side) => {
    const context = Object.assign(document.createElement("canvas"), { width: 32, height: 32 }).getContext("2d");
    context.fillStyle = "#fff";
    context.fillRect(0, 0, 32, 32);
    // The board is inverted by CSS in the dark theme, and the picker is painted that way.
    if (canvas !== board && getComputedStyle(board).filter !== "none") context.filter = "invert(1)";
    context.imageSmoothingQuality = "high";
    context.drawImage(canvas, x, y, side, side, 0, 0, 32, 32);
    return context.getImageData(0, 0, 32, 32).data;
  };
  const difference = (a, b) => a.reduce((sum, value, i) => sum + (value - b[i]) ** 2, 0);
  const square = (row, column, pitch) => thumbnail(board, column * pitch + 1, row * pitch + 1, pitch - 2);

  const symbols = [...root.querySelectorAll("[data-value] canvas")].map((canvas) => thumbnail(canvas, 0, 0, canvas.width));
  if (!symbols.length) {
    // No picker, so this is a match: pick the tiles that look like the sample.
    const pitch = board.width / 4;
    const sample = square(0, 1.5, pitch);
    const distances = cells.map((tile) => difference(sample, square(1 + (tile >> 2), tile % 4, pitch)));
    return cells.filter((tile) => distances[tile] < Math.max(...distances) / 20).map((tile) => `[data-cell="${tile}"]`);
  }

  const size = symbols.length;
  const [row, column] = [(cell) => Math.floor(cell / size), (cell) => cell % size];
  const box = (cell) => `${row(cell) >> 1} ${Math.floor(column(cell) / (size / 2))}`;
  const grid = Array.from({ length: size * size }, (_, cell) => {
    if (cells.includes(cell)) return 0;
    const seen = square(row(cell), column(cell), board.width / size);
    const distances = symbols.map((symbol) => difference(symbol, seen));
    return distances.indexOf(Math.min(...distances)) + 1;
  });
  const fits = (cell, value) => !grid.some((taken, other) => taken === value && [row, column, box].some((unit) => unit(cell) === unit(other)));
  const fill = ([cell, ...rest]) => {
    if (cell === undefined) return true;
    for (let value = 1; value <= size; value++) {
      if (!fits(cell, value)) continue;
      grid[cell] = value;
      if (fill(rest)) return true;
      grid[cell] = 0;
    }
    return false;
  };
  if (!fill(cells)) throw new Error(`The clues as read have no solution: ${grid}`);
  return cells.flatMap((cell) => [`[data-cell="${cell}"]`, `[data-value="${grid[cell]}"]`]);
}
