/** Most double clicks are quicker than this, and hardly anybody answers a new question so soon. */
const DOUBLE_CLICK_MS = 300;

/**
 * Whether a click is only the second half of a double click. `detail` alone does not tell, since a browser also counts
 * two clicks that are half a second apart, and two quick taps of somebody who has thought ahead.
 * @param {MouseEvent & { pointerType?: string }} click
 * @param {number} previous The `timeStamp` of the last click that counted.
 */
export const isSecondHalf = ({ detail, pointerType, timeStamp }, previous) =>
  detail > 1 && pointerType !== "touch" && timeStamp - previous < DOUBLE_CLICK_MS;
