// The snippets to copy, for this server and the chosen options.

/**
 * @typedef {object} Options
 * @property {string} puzzle
 * @property {string} symbols
 * @property {string} distortion
 * @property {string} theme
 * @property {string} lang
 */

/** Only the browser knows the address: a proxy may serve the page under another host and path. */
const service = new URL(".", location.href);

/** The widget's attributes that differ from its defaults. @param {Options} options */
export function appearance({ theme, lang }) {
  return Object.entries({ ...(theme !== "auto" && { theme }), ...(lang !== "en" && { lang }) });
}

/**
 * @param {string} sitekey
 * @param {Options} options
 */
export function htmlSnippet(sitekey, options) {
  const attributes = [["sitekey", sitekey], ...appearance(options)].map(([name, value]) => `${name}="${value}"`);
  return [
    `<script src="${service}widget.js" defer></script>`,
    `<sudoku-captcha ${attributes.join(" ")}>`,
    "</sudoku-captcha>",
  ].join("\n");
}

/** @param {string} [trialSecret] */
export function verifySnippet(trialSecret) {
  return [
    "# ID is the form's sudoku-captcha-response field",
    ...(trialSecret ? [`SECRET="${trialSecret}"`] : []),
    `curl "${service}verify" \\`,
    '  --data-urlencode "secret=$SECRET" \\',
    '  --data-urlencode "response=$ID"',
  ].join("\n");
}

/** @param {Options} options */
export function configSnippet({ puzzle, symbols, distortion }) {
  return [`puzzle = "${puzzle}"`, `symbols = ["${symbols}"]`, `distortion = "${distortion}"`].join("\n");
}

/**
 * Shows code with its strings and comments highlighted.
 * @param {HTMLElement} element
 * @param {string} code
 */
export function showCode(element, code) {
  const pieces = code.split(/("[^"]*"|^#.*)/m).map((text, index) => {
    if (index % 2 === 0) return text;
    const mark = document.createElement(text.startsWith("#") ? "i" : "b");
    mark.textContent = text;
    return mark;
  });
  element.replaceChildren(...pieces);
}
