/** @import { Phrase, Say } from "../language.js" */
import { match } from "./match.js";
import { sudoku } from "./sudoku.js";

/**
 * What the widget needs of a puzzle on screen.
 * @typedef {object} Puzzle
 * @property {Phrase} task The instruction.
 * @property {Phrase} unfinished What to say when there is no solution to send yet.
 * @property {boolean} monochrome
 * @property {HTMLElement} board
 * @property {HTMLElement} [picker]
 * @property {Node[]} example
 * @property {(say: Say) => void} render
 * @property {() => void} focus Goes to where the visitor should go on.
 * @property {() => unknown} solution Nothing while it is unfinished.
 * @property {() => Phrase | false} [warning]
 *
 * What a puzzle tells the widget.
 * @typedef {object} Player
 * @property {() => void} changed
 * @property {() => void} submit
 * @property {() => void} focusSubmit
 */

/** @type {Record<string, ((challenge: any, player: Player) => Promise<Puzzle>) | undefined>} */
export const KINDS = { sudoku, match };
