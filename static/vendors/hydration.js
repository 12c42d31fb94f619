// A framework that hydrates walks the server's markup by `firstChild` and `nextSibling`, and on a node
// that it did not send, throws that markup away. A vendor's field must be in the page from the start,
// so the walk is led past it.

/**
 * @param {Node} owner
 * @param {"firstChild" | "nextSibling"} link
 * @param {Node} node
 * @param {() => boolean} applies
 */
function bypass(owner, link, node, applies) {
  Object.defineProperty(owner, link, {
    configurable: true,
    get() {
      const next = Reflect.get(Node.prototype, link, owner);
      return next === node && applies() ? node.nextSibling : next;
    },
  });
}

/**
 * React marks its root before it hydrates, and each element afterwards.
 *
 * @param {Node} element
 */
function awaitsReact(element) {
  /** @type {(node: Node, prefix: string) => boolean} */
  const hasMark = (node, prefix) => Object.keys(node).some((key) => key.startsWith(prefix));
  /** @type {(node: Node | null) => boolean} */
  const isInRoot = (node) => !!node && (hasMark(node, "__reactContainer$") || isInRoot(node.parentNode));
  return !hasMark(element, "__reactFiber$") && isInRoot(element);
}

/** @param {Node} node one that has just been put into the page's markup */
export function hideFromHydration(node) {
  const { previousSibling, parentNode } = node;
  if (previousSibling) bypass(previousSibling, "nextSibling", node, () => true);
  // Pages empty a container by its `firstChild`, and of the frameworks only React looks into one that it left empty.
  else if (parentNode) bypass(parentNode, "firstChild", node, () => awaitsReact(parentNode));
}
