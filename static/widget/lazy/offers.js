// Past its rate limit, a client is offered a challenge for a proof of work. The widget loads this at its first offer.
/** @import { Failure, Offer, Paid } from "../api.js" */
/** @import { Attempt } from "../attempt.js" */

/**
 * What paying needs of the widget. A cached widget may load a newer copy of this file, so the type only ever gains optional members.
 * @typedef {object} Payer
 * @property {typeof Attempt} Attempt
 * @property {(offer: Attempt) => Promise<void>} work Does the rest of an offer's work, and shows it.
 * @property {(paid: Paid) => Promise<Attempt | undefined>} ask Repeats the request for a challenge.
 */

/** One proof may be late, or its reply lost. A service that refuses the second will not take a third. */
const MAX_OFFERS = 2;

/**
 * The page's unspent offers. Frameworks replace a widget to reset it, so any widget may take over one whose signal has aborted.
 * @type {Map<Attempt, { scope: string, signal: AbortSignal }>}
 */
const unspent = new Map();

/**
 * An offer that was left with work done on it, and is still good.
 * @param {string} scope
 */
function findLeft(scope) {
  for (const [offer, owner] of unspent) {
    if (!owner.signal.aborted) continue;
    if (offer.progress < 1 ? !offer.isWorthResuming : offer.secondsLeft <= 0) unspent.delete(offer);
    else if (owner.scope === scope) return offer;
  }
}

/**
 * Pays for a challenge, and returns what `ask` gives for the proof. If offers keep failing, the last refusal is thrown.
 * @param {Failure} refusal One with an offer.
 * @param {string} scope The service, the site and the method that the offer is for.
 * @param {AbortSignal} signal Aborts when the widget stops paying, for whatever reason.
 * @param {Payer} payer
 */
export async function pay(refusal, scope, signal, { Attempt, work, ask }) {
  let offer = findLeft(scope);
  for (let accepted = 0; offer || accepted++ < MAX_OFFERS; offer = undefined) {
    signal.throwIfAborted();
    const terms = /** @type {Offer} */ (refusal.offer);
    offer ??= new Attempt({ ...terms, token: terms.id, kind: "offer" });
    unspent.set(offer, { scope, signal });
    if (offer.progress < 1) await work(offer);
    try {
      const attempt = await ask({ offer: offer.challenge.token, work: offer.proof });
      if (attempt) unspent.delete(offer);
      return attempt;
    } catch (error) {
      // Only a challenge spends a proof, and only a new offer says that the proof was no good.
      refusal = /** @type {Failure} */ (error);
      if (!refusal.offer) throw error;
      unspent.delete(offer);
    }
  }
  throw refusal;
}
