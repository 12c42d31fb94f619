import { SudokuCaptcha } from "./element.js";

// A page may include the script twice, or beside a vendor adapter, which carries its own copy.
if (!customElements.get("sudoku-captcha")) customElements.define("sudoku-captcha", SudokuCaptcha);
