/* global LANGUAGES */
/** @import { Service } from "./api.js" */
import ENGLISH from "../lang/en.json";

/**
 * @typedef {keyof typeof ENGLISH} StringKey
 * @typedef {Partial<Record<StringKey, string>>} Strings
 * @typedef {(key: StringKey, values?: Record<string, string | number>) => string} Translate
 */

/**
 * The closest translation that exists, such as "zh-Hant" for "zh-TW".
 * @param {string} tag
 */
function translationFor(tag) {
  try {
    const { language, script } = new Intl.Locale(tag.replace(/_/g, "-").replace(/^no\b/i, "nb")).maximize();
    return [`${language}-${script}`, language].find((name) => LANGUAGES.includes(name));
  } catch {
    return undefined; // Not a language tag.
  }
}

/**
 * The first language that has a translation: the element's, its ancestors', then the browser's.
 * @param {Element} element
 */
export function chooseLanguage(element) {
  const preferences = [];
  for (let node = /** @type {any} */ (element); node; node = node.assignedSlot ?? node.parentNode ?? node.host) {
    // Not `node.lang`: on a form, a field named "lang" shadows that property.
    preferences.push(node.getAttribute?.("lang"));
  }
  return [...preferences, ...navigator.languages].filter(Boolean).map(translationFor).find(Boolean) ?? "en";
}

/**
 * @param {string} tag
 * @param {Service} service
 * @returns {Promise<Strings | false>}
 */
export async function loadStrings(tag, service) {
  if (tag === "en") return ENGLISH;
  const response = await fetch(service.fileUrl(`${tag}.json`));
  return response.ok && response.json();
}

/**
 * Looks a key up in the site's own wording, then in the translation, then in English.
 * @param {Strings} translation
 * @param {Strings} overrides
 * @returns {Translate}
 */
export const translator = (translation, overrides) => (key, values) =>
  `${overrides[key] ?? translation[key] ?? ENGLISH[key]}`.replace(/{(\w+)}/g, (placeholder, name) => `${values?.[name] ?? placeholder}`);

/**
 * Such as "in 30 seconds", "in 5 minutes" or "now".
 * @param {number} seconds
 * @param {string} language
 */
export function relativeTime(seconds, language) {
  const format = new Intl.RelativeTimeFormat(language, { numeric: seconds ? "always" : "auto" });
  return seconds > 90 ? format.format(Math.ceil(seconds / 60), "minute") : format.format(seconds, "second");
}
