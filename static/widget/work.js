/** @import { Service, Work } from "./api.js" */
import { createFailure } from "./api.js";
import { times } from "./dom.js";

/** @typedef {(salt: Uint8Array<ArrayBuffer>) => Promise<number>} Hash The first four bytes of PBKDF2-HMAC-SHA256, big-endian. */

/** Hashes to run at once, so that the browser's crypto threads never wait for the page. */
const IN_FLIGHT = 4;

/** @param {string} text */
const utf8 = (text) => new TextEncoder().encode(text);

/**
 * @param {Work} work
 * @param {Service} service
 * @returns {Promise<Hash>}
 */
export async function hashFor({ algorithm, seed, iterations }, service) {
  if (algorithm !== "pbkdf2-sha256") throw createFailure("unavailable", "Unknown algorithm.");
  const { subtle } = crypto;
  if (subtle) {
    const key = await subtle.importKey("raw", utf8(seed), "PBKDF2", false, ["deriveBits"]);
    return async (salt) => {
      const bits = await subtle.deriveBits({ name: "PBKDF2", hash: "SHA-256", salt, iterations }, key, 256);
      return new DataView(bits).getUint32(0);
    };
  }
  /** @type {typeof import("./lazy/pbkdf2.js")} */
  const { pbkdf2 } = await service.load("pbkdf2.js");
  return async (salt) => (await pbkdf2(utf8(seed), salt, iterations))[0] >>> 0;
}

/**
 * Solves a proof of work: for each part, finds a number whose hash is below the target.
 * @param {Work} work
 * @param {Service} service
 * @param {AbortSignal} signal
 * @param {(progress: number) => void} onProgress Called for each try, with an estimate from 0 towards 1.
 * @param {number[]} proof The parts found so far. The others are added to it.
 */
export async function prove(work, service, signal, onProgress, proof = []) {
  const { parts, difficulty } = work;
  const hash = await hashFor(work, service);
  let tries = 0;
  const search = async () => {
    while (proof.length < parts) {
      signal.throwIfAborted();
      onProgress((proof.length + 1 - Math.exp(-tries / difficulty)) / parts);
      const part = proof.length;
      const n = tries++;
      const value = await hash(utf8(`${part}:${n}`));
      // A concurrent search may have finished this part meanwhile.
      if (value < Math.floor(2 ** 32 / difficulty) && part === proof.length) {
        proof.push(n);
        tries = 0;
      }
    }
  };
  await Promise.all(times(IN_FLIGHT, search));
  return proof;
}
