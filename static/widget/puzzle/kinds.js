/** @import { StringKey, Translate } from "../language.js" */
import { sudoku } from "./sudoku.js";

/**
 * A puzzle on screen, as each kind builds it. A cached widget may load a newer file from lazy/, so these
 * two types only ever gain optional members.
 * @typedef {object} Puzzle
 * @property {StringKey} rule The whole task in one sentence.
 * @property {() => StringKey | undefined} [step] What to do next, where that is simpler than the rule.
 * @property {StringKey} unfinished The hint for pressing Verify too early.
 * @property {boolean} monochrome Whether the dark theme may invert its pictures.
 * @property {HTMLElement} board
 * @property {HTMLElement} [picker] The symbols to choose from.
 * @property {() => Promise<Node[]>} example Diagrams that explain the rule without words.
 * @property {(translate: Translate) => void} render Updates the labels and the selection.
 * @property {() => void} focus Focuses the next cell to use.
 * @property {() => unknown} solution What to send to /answer, or undefined while it is unfinished.
 * @property {() => StringKey | false} [warning] A mistake to point out at once.
 */

/**
 * What a puzzle can ask of the widget around it.
 * @typedef {object} PuzzleHost
 * @property {() => void} changed Redraws after the visitor's input.
 * @property {(file: string) => Promise<any>} load Imports a file from lazy/, and adopts the CSS in its `STYLE`.
 * @property {() => void} submit
 * @property {() => void} focusSubmit
 */

/**
 * Builds each kind of puzzle, by the challenge's `kind`. All but the default are loaded on demand.
 * @type {Record<string, ((challenge: any, host: PuzzleHost) => Promise<Puzzle>) | undefined>}
 */
export const KINDS = {
  sudoku,
  match: async (challenge, host) => (await host.load("match.js")).match(challenge, host),
};
