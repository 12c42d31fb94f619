import STYLE from "./style.css";

/** One sheet serves all widgets of a page. */
export const sheet = new CSSStyleSheet();
/** @type {Set<string>} */
const styles = new Set();

/** @param {string} css */
export const addStyle = (css) => styles.has(css) || sheet.replaceSync([...styles.add(css)].join(""));

addStyle(STYLE);
