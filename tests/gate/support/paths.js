// Paths that some proxy or application reads differently from another.

const SEPARATORS = ["/", "/", "/", "//", "%2f", "%2F", "%252f", "\\", "%5c", "/./", "/%2e/", ";/", ";a=b/"];
const PARENTS = ["..", "..", "%2e%2e", ".%2E", "%252e%252e", "..;", "..%20"];
const ENDINGS = ["", "", "/", ";", "%00", "%20", "."];

/** `count` spellings of `target`. Most begin or end like one of the `decoys`, which need no pass. The same on every run. */
export function disguises(target, decoys, count) {
  let state = 1;
  const pick = (choices) => choices[(state = (state * 48_271) % 2_147_483_647) % choices.length];
  const encoded = (name) => `%${name.charCodeAt(0).toString(16)}${name.slice(1)}`;
  const spell = (name) => pick([name, name, name, name.toUpperCase(), encoded(name)]);
  const names = (path) => path.split("/").filter(Boolean);

  return Array.from({ length: count }, () => {
    const [decoy, separator, parent] = [decoys, SEPARATORS, PARENTS].map(pick);
    const detour = pick([[], [...names(decoy), ...names(decoy).map(() => parent)]]);
    const path = [...detour, ...names(target).map(spell)].reduce((path, name) => path + pick(["/", separator]) + name);
    return `/${path}${pick([pick(ENDINGS), pick(ENDINGS), `${pick(["?", "#", ";", "%3f", "%23", "?a="])}${decoy}`])}`;
  });
}

const decode = (path) => path.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));

/** The paths that an application may find in a request's target: it may decode once or twice, and may drop `;parameters`. */
export function readings(target) {
  const [raw] = target.split(/[?#]/);
  return [raw, decode(raw), decode(decode(raw))]
    .flatMap((path) => [path, path.replace(/;[^/]*/g, "")])
    .map((path) => new URL(`http://a${path.replace(/[/\\]+/g, "/")}`).pathname.toLowerCase());
}
