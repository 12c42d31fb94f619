/** @import { StringKey } from "./language.js" */

/** @type {Record<string, StringKey | undefined>} */
const ERROR_MESSAGES = {
  offline: "offline",
  unavailable: "unavailable",
  blocked: "blocked",
  "rate-limited": "limited",
  "unknown-sitekey": "badKey",
  "origin-not-allowed": "badOrigin",
  "too-slow": "tooSlow",
};

/**
 * What the visitor is told of a failure.
 * @param {string} code
 * @param {string | undefined} limit The rate limit that the service named.
 * @param {string} method
 * @returns {StringKey}
 */
export function noticeFor(code, limit, method) {
  if (limit === "no-puzzle") return "noPuzzleLimited";
  if (method === "work" && code === "too-slow") return "noPuzzleSlow";
  return ERROR_MESSAGES[code] ?? "failed";
}
