// Reads a key press in any keyboard layout: by its character where that will do, and else by its place.
// The widget reads its digits with this file too.

const DIGIT = /^\p{Nd}$/u;

/**
 * @param {KeyboardEvent} event
 * @returns {number | undefined}
 */
export function digitOf({ key, code }) {
  if (DIGIT.test(key)) {
    // Unicode has each script's digits in a run from 0 to 9.
    const point = Number(key.codePointAt(0));
    let zero = point;
    while (DIGIT.test(String.fromCodePoint(zero - 1))) zero--;
    return (point - zero) % 10;
  }
  // In French, Czech or Thai the top row gives other characters. Without Num Lock, the number pad gives named keys such
  // as "ArrowLeft", which keep their meaning.
  return (key.length > 1 ? /^Digit\d/ : /^(Digit|Numpad)\d/).test(code) ? Number(code.at(-1)) : undefined;
}

/**
 * Some layouts have their digits on AltGr, which Windows reports as Ctrl and Alt.
 * @param {KeyboardEvent} event
 */
export const hasAltGr = (event) => event.getModifierState("AltGraph");

/**
 * The lower-case Latin letter on a key. In other scripts, the one that a US keyboard has there.
 * @param {KeyboardEvent} event
 */
export function letterOf({ key, code }) {
  return (/^\p{Script=Latin}$/u.test(key) ? key : /^Key(.)$/.exec(code)?.[1])?.toLowerCase();
}
