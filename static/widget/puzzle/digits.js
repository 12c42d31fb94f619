/** @param {number} codePoint */
const isDigit = (codePoint) => /\p{Nd}/u.test(String.fromCodePoint(codePoint));

/**
 * The digit of a key in any keyboard layout, or NaN.
 * @param {KeyboardEvent} event
 */
export function digitOf({ key, code }) {
  const codePoint = key.codePointAt(0) ?? 0;
  // Layouts such as the French type other characters with their digit keys.
  if (!isDigit(codePoint)) return Number(code.split("Digit")[1]);
  // Unicode has each script's digits in order, from zero.
  let value = 0;
  while (isDigit(codePoint - value - 1)) value++;
  return value % 10;
}
