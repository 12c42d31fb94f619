// A puzzle as the server sends it.

/**
 * @typedef {object} Puzzle
 * @property {number} size
 * @property {[number, number]} box A box's rows and columns.
 * @property {number[]} clues Row by row, with 0 for a blank.
 * @property {number[]} solution
 */

/** @typedef {Record<string, string>} Settings The size and level, as in the page's address. */

const TIMEOUT_MS = 10_000;

/**
 * @param {any} value
 * @param {number} min
 * @param {number} max
 */
export const inRange = (value, min, max) => Number.isInteger(value) && value >= min && value <= max;

/**
 * Throws unless `data` has the shape of a puzzle.
 * @param {any} data
 * @returns {Puzzle}
 */
export function parsePuzzle({ size, box: [rows, columns], clues, solution }) {
  /** @type {(grid: unknown, min: number) => boolean} */
  const isGrid = (grid, min) => Array.isArray(grid) && grid.length === size * size && grid.every((value) => inRange(value, min, size));
  const hasBoxes = inRange(rows, 2, 3) && inRange(columns, 2, 3) && size === rows * columns;
  if (!hasBoxes || !isGrid(clues, 0) || !isGrid(solution, 1)) throw new Error("Not a puzzle");
  return { size, box: [rows, columns], clues, solution };
}

/**
 * Never rejects: a failure gives its reason, in words for the player.
 * @param {Settings} settings
 * @returns {Promise<{ puzzle: Puzzle } | { failure: string }>}
 */
export async function fetchPuzzle(settings) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const reply = await fetch(`play/new?${new URLSearchParams(settings)}`, { signal });
    if (reply.status === 503) return { failure: "The server is busy." };
    return { puzzle: parsePuzzle(await reply.json()) };
  } catch {
    return { failure: signal.aborted ? "The server did not answer." : "Please try again." };
  }
}
