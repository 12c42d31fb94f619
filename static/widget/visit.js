// A visit runs from a widget's first challenge to its pass. The service counts visits, and knows them only by what we tell it.

/**
 * @typedef {object} Visit
 * @property {string} scope The service's address, the site key and the action.
 * @property {number} challenges How many were issued, or have been asked for and not refused.
 */

/** @type {Map<Element, Visit>} Each widget's unfinished visit. */
const visits = new Map();

/**
 * The visit that a widget's next challenge belongs to. A widget that has none takes over that of one which
 * has left the page, since frameworks and the vendors' wrappers replace a widget to reset it.
 * @param {Element} element
 * @param {string} scope
 */
export function visitFor(element, scope) {
  let visit = visits.get(element);
  for (const [owner, other] of visits) {
    if (owner.isConnected) continue;
    visits.delete(owner);
    if (other.scope === scope) visit ??= other;
  }
  if (visit?.scope !== scope) visit = { scope, challenges: 0 };
  visits.set(element, visit);
  return visit;
}

/** @param {Element} element */
export const endVisit = (element) => visits.delete(element);
