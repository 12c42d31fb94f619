/** @import { VerifyFailure, VerifyResult } from "../types/server.js" */

/** @satisfies {Record<string, [reason: VerifyFailure["reason"], message: string]>} */
const FAILURES = {
  "missing-input-response": ["rejected", "The form holds no verification id."],
  "invalid-input-response": ["rejected", "This is not a verification id of this site."],
  "timeout-or-duplicate": ["rejected", "The verification id has expired or was used before."],
  "hostname-mismatch": ["rejected", "The verification id is from a page with another hostname."],
  "action-mismatch": ["rejected", "The verification id is for another action."],
  "invalid-input-email": ["rejected", "The form's email is not one text, or is too long."],
  "email-rate-limited": ["rejected", "The mailbox has passed too often in the last day."],
  "email-blocked": ["rejected", "The mailbox or its domain is blocked."],
  timeout: ["unavailable", "The service did not answer in time."],
  "network-error": ["unavailable", "The service cannot be reached."],
  "server-error": ["unavailable", "The service or a proxy in front of it is failing."],
  "invalid-options": ["misconfigured", "The options are not valid."],
  "invalid-input-secret": ["misconfigured", "No site of the service has this secret."],
  "unexpected-reply": ["misconfigured", "The reply is no verdict. Check the endpoint, and any proxy in front of the service."],
};

/** @type {(keyof typeof FAILURES)[]} The service's codes that a request from `verify()` can meet with status 200. */
const SERVICE_CODES = ["invalid-input-secret", "invalid-input-response", "timeout-or-duplicate", "email-rate-limited", "email-blocked"];

/**
 * @param {keyof typeof FAILURES} code
 * @param {string} [message] Replaces the code's usual one.
 * @returns {VerifyFailure}
 */
export function failure(code, message = FAILURES[code][1]) {
  return { success: false, reason: FAILURES[code][0], code, message };
}

/**
 * Reads a reply from `/verify`. A failure quotes nothing but the status, since a proxy's error page may echo the
 * request, and with it the secret.
 * @param {number} status
 * @param {string} text
 * @returns {VerifyResult}
 */
export function readVerdict(status, text) {
  if (status !== 200) {
    const code = status >= 500 || status === 408 || status === 429 ? "server-error" : "unexpected-reply";
    return failure(code, `HTTP ${status}: ${FAILURES[code][1]}`);
  }
  const { success, "error-codes": codes = [], challenge_ts, hostname, action, cdata, method, first_method: firstMethod, rules = [] } = parseJson(text) ?? {};
  if (!isStrings(codes)) return failure("unexpected-reply");
  if (success === false) return failure(SERVICE_CODES.find((code) => codes.includes(code)) ?? "unexpected-reply");

  const isWellFormed = !codes.length && isStrings([challenge_ts, hostname, action, cdata, method, firstMethod ?? ""]) && isStrings(rules);
  if (success !== true || !isWellFormed || Number.isNaN(Date.parse(challenge_ts))) return failure("unexpected-reply");
  return { success, solvedAt: new Date(challenge_ts), hostname, action, cdata, method, ...(firstMethod && { firstMethod }), rules };
}

/** @param {unknown} list */
const isStrings = (list) => Array.isArray(list) && list.every((item) => typeof item === "string");

/** @param {string} text */
function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
