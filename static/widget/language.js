/** @import { Service } from "./api.js" */
import { ENGLISH, LANGUAGES } from "./built.js";

/**
 * @typedef {keyof typeof ENGLISH} Phrase
 * @typedef {Partial<Record<Phrase, string>>} Strings
 * @typedef {(phrase: Phrase, values?: Record<string, string | number>) => string} Say
 */

/** @type {Map<string, Promise<Strings>>} */
const downloads = new Map();

/**
 * The tag of our file for a language, if there is one.
 * @param {string} tag
 */
function translationFor(tag) {
  try {
    const { language, region, script } = new Intl.Locale(tag.replace(/_/g, "-").replace(/^no\b/i, "nb")).maximize();
    return [`${language}-${region}`, `${language}-${script}`, language].find((name) => LANGUAGES.includes(name))
      ?? LANGUAGES.find((name) => name.startsWith(`${language}-`));
  } catch {
    return undefined; // Not a language tag.
  }
}

/**
 * The first language that we have: the element's, its ancestors', then the browser's.
 * @param {Element} element
 */
export function chooseLanguage(element) {
  const wishes = [];
  for (let node = /** @type {any} */ (element); node; node = node.assignedSlot ?? node.parentNode ?? node.host) {
    // Not `lang`, which on a form may be a field of that name.
    wishes.push(node.getAttribute?.("lang"));
  }
  return [...wishes, ...navigator.languages].filter(Boolean).map(translationFor).find(Boolean) ?? "en";
}

/**
 * @param {string} tag
 * @param {Service} service
 */
export async function loadStrings(tag, service) {
  if (tag === "en") return ENGLISH;
  const url = service.fileUrl(`${tag}.json`);
  const download = downloads.get(url) ?? fetch(url, { credentials: "omit" }).then((response) => (response.ok ? response.json() : Promise.reject(response)));
  downloads.set(url, download);
  download.catch(() => downloads.delete(url));
  return download;
}

/**
 * @param {Strings} strings
 * @returns {Say}
 */
export const speaker = (strings) => (phrase, values) =>
  `${strings[phrase] ?? ENGLISH[phrase]}`.replace(/{(\w+)}/g, (placeholder, name) => `${values?.[name] ?? placeholder}`);

/**
 * Such as "in 30 seconds", "in 5 minutes" or "now".
 * @param {number} seconds
 * @param {string} language
 */
export function inWords(seconds, language) {
  const format = new Intl.RelativeTimeFormat(language, { numeric: seconds ? "always" : "auto" });
  return seconds > 90 ? format.format(Math.ceil(seconds / 60), "minute") : format.format(seconds, "second");
}
