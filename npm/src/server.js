/** @import { VerifyResult, VerifySuccess } from "../types/server.js" */
import { failure, readVerdict } from "./verdict.js";

const RETRY_DELAY_MS = 250;
/** Wider than a real id, so that a test secret's dummy ids pass too. */
const ID = /^[\w.-]{1,256}$/;
/** Far more than any address has, and little enough to fit the service's limit on a body. */
const MAX_EMAIL_LENGTH = 1000;

/** @type {typeof import("../types/server.js").verify} */
export async function verify(options) {
  const { endpoint, secret, response, email, hostname, action, timeout = 3000, retries = 2, ...unknown } = options ?? {};
  const url = verifyUrl(endpoint);
  const hostnames = hostname === undefined ? undefined : [hostname].flat();

  // These messages quote no value, since a mix-up may have put the secret in any of them.
  if (!url) return invalid("`endpoint` must be a string with the service's http or https URL, without a login or a query.");
  if (!secret || typeof secret !== "string") return invalid("`secret` must be one of the site's secrets.");
  if (hostnames && !(hostnames.length && hostnames.every(isString))) return invalid("`hostname` must be a string or a list of strings.");
  if (action !== undefined && !isString(action)) return invalid("`action` must be a string.");
  if (!isBetween(timeout, 1, 600_000)) return invalid("`timeout` must be a whole number of milliseconds from 1 to 600,000.");
  if (!isBetween(retries, 0, 10)) return invalid("`retries` must be a whole number from 0 to 10.");
  // A misspelt `hostname` would otherwise switch its check off.
  if (Object.keys(unknown).length) return invalid("The options are endpoint, secret, response, email, hostname, action, timeout and retries.");

  // Some form libraries send the field twice, and some body parsers make an array of that.
  const [id, ...others] = new Set([response].flat());
  // What cannot be an id is never sent. A proxy might refuse it, and so let a visitor feign an outage.
  if (!others.length && (id == null || id === "")) return failure("missing-input-response");
  if (others.length || !isString(id) || !ID.test(id)) return failure("invalid-input-response");

  // A visitor must not escape the limit on mailboxes by sending a list, an object or a file.
  const [address, ...moreAddresses] = new Set([email].flat());
  const isAddress = address == null || (isString(address) && address.length <= MAX_EMAIL_LENGTH);
  if (moreAddresses.length || !isAddress) return failure("invalid-input-email");

  const request = {
    body: new URLSearchParams({ secret, response: id, ...(address && { email: address }) }),
    // With one key for all tries, a retry succeeds even if a try whose reply was lost has spent the id.
    headers: { "Idempotency-Key": crypto.randomUUID() },
  };
  let result = await post(url, request, timeout);
  for (let retry = 1; retry <= retries && !result.success && result.reason === "unavailable"; retry++) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS * retry * (0.5 + Math.random())));
    result = await post(url, request, timeout);
  }
  return result.success ? compare(result, hostnames, action) : result;
}

/** @param {string} message */
const invalid = (message) => failure("invalid-options", message);

/** @param {unknown} value */
const isString = (value) => typeof value === "string";

/** @type {(value: number, min: number, max: number) => boolean} */
const isBetween = (value, min, max) => Number.isInteger(value) && value >= min && value <= max;

/** @param {string | undefined} endpoint */
function verifyUrl(endpoint) {
  if (!isString(endpoint)) return;
  try {
    const { protocol, username, password, search, origin, pathname } = new URL(endpoint);
    if (/^https?:$/.test(protocol) && !username && !password && !search) return `${origin}${pathname.replace(/\/+$/, "")}/verify`;
  } catch {
    // The endpoint is no URL. Not every edge platform has URL.canParse().
  }
}

/**
 * @param {string} url
 * @param {RequestInit} request
 * @param {number} timeout
 * @returns {Promise<VerifyResult>}
 */
async function post(url, request, timeout) {
  const signal = AbortSignal.timeout(timeout);
  try {
    // Following a redirect would send the secret to another address, and take that one's word.
    const reply = await fetch(url, { ...request, method: "POST", redirect: "manual", signal });
    return readVerdict(reply.status, await reply.text());
  } catch (error) {
    if (signal.aborted) return failure("timeout", `The service did not answer within ${timeout} ms.`);
    return failure("network-error", `The service cannot be reached (${/** @type {any} */ (error)?.cause?.code ?? "no connection"}).`);
  }
}

/**
 * @param {VerifySuccess} pass
 * @param {string[] | undefined} hostnames
 * @param {string | undefined} action
 */
function compare(pass, hostnames, action) {
  if (hostnames && !hostnames.some((name) => normalizeHostname(name) === pass.hostname)) return failure("hostname-mismatch");
  if (action !== undefined && action !== pass.action) return failure("action-mismatch");
  return pass;
}

/**
 * A hostname in lower case and Punycode, as the service reports it.
 * @param {string} name
 */
function normalizeHostname(name) {
  try {
    return new URL(`http://${name}`).hostname;
  } catch {
    return name;
  }
}
