// What survives a reload: the site and the window in the URL, and the token in the history entry.
// Unlike storage and cookies, that entry cannot be read by other pages of the origin.
// The page only ever replaces the entry, so that signing out leaves no copy for Back to find.

/** @typedef {{ site: string, window: string }} View An empty `site` means all sites. */

const WINDOWS = ["1h", "24h", "7d"];

/** @returns {string | undefined} */
export const savedToken = () => history.state?.token;

/** @param {string} [token] */
export const saveToken = (token) => history.replaceState(token ? { token } : null, "");

/** Takes the token of a link that ends in `#token=…` out of the address bar. */
export function takeLinkedToken() {
  if (!location.hash.startsWith("#token=")) return undefined;
  // In a query these two would be a space and a separator, but a token may contain them.
  const token = new URLSearchParams(location.hash.slice(1).replace(/[+&]/g, encodeURIComponent)).get("token");
  history.replaceState(null, "", location.pathname + location.search);
  return token ?? undefined;
}

/**
 * @param {string} defaultSite
 * @returns {View}
 */
export function savedView(defaultSite) {
  const query = new URLSearchParams(location.search);
  return { site: query.get("site") ?? defaultSite, window: WINDOWS.find((name) => name === query.get("window")) ?? WINDOWS[0] };
}

/** @param {View} view */
export const saveView = (view) => history.replaceState(history.state, "", `?${new URLSearchParams(view)}`);
