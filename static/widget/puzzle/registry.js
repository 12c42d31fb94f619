/** @import { StringKey, Translate } from "../language.js" */

/**
 * A puzzle on screen, as each file in kinds/ builds it.
 * @typedef {object} Puzzle
 * @property {StringKey} rule The whole task in one sentence.
 * @property {() => StringKey | undefined} [step] What to do next, where that is simpler than the rule.
 * @property {StringKey} unfinished The hint for pressing Verify too early.
 * @property {boolean} monochrome Whether the dark theme may invert its pictures.
 * @property {HTMLElement} board
 * @property {HTMLElement} [picker] The symbols to choose from.
 * @property {Node[]} example A diagram that explains the rule without words.
 * @property {(translate: Translate) => void} render Updates the labels and the selection.
 * @property {() => void} focus Focuses the next cell to use.
 * @property {() => unknown} solution What to send to /answer, or undefined while it is unfinished.
 * @property {() => StringKey | false} [warning] A mistake to point out at once.
 */

/**
 * What a puzzle can ask of the widget around it.
 * @typedef {object} PuzzleHost
 * @property {() => void} changed Redraws after the visitor's input.
 * @property {() => void} submit
 * @property {() => void} focusSubmit
 */

/**
 * The function that builds each kind of puzzle, by the challenge's `kind`. Each file in kinds/ adds its own.
 * @type {Record<string, ((challenge: any, host: PuzzleHost) => Promise<Puzzle>) | undefined>}
 */
export const KINDS = {};
