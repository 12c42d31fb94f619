import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { readPuzzle } from "./pixels.js";
import { SITEKEY } from "./server.js";

/** The config of a gated site, with little work. Each argument adds to its table. */
export const gated = ({ gate, ...site } = {}, limits = {}) => ({
  trusted_proxies: ["127.0.0.1"],
  limits: { base_work: 0.001, ...limits },
  site: { name: "The Forge", gate: { help_url: "https://help.example/", ...gate }, ...site },
});

/**
 * An application behind a reverse proxy that asks the service about each request, as Caddy does. Its pages have an #app.
 * `received` lists what reached the application. `alter.request(path, headers)` and `alter.reply(path, headers)`
 * may change the headers that go to the service and come from it. `alter.keyFor(url)` may name another site, and
 * `alter.redirects` maps the application's URLs to where it sends them.
 */
export async function startGatedApp(server, alter = {}) {
  const received = [];
  const proxy = createServer(async (incoming, outgoing) => {
    const { method, url } = incoming;
    const isMounted = url.startsWith("/.captcha/");
    const path = isMounted ? url.slice("/.captcha".length) : `/gate/${alter.keyFor?.(url) || SITEKEY}/check`;
    const headers = {
      ...incoming.headers,
      "x-forwarded-for": "192.0.2.1",
      "x-forwarded-host": incoming.headers.host,
      "x-forwarded-method": method,
      "x-forwarded-proto": "http",
      "x-forwarded-uri": url,
    };
    if (!isMounted) delete headers["content-length"];
    alter.request?.(path, headers);

    const asked = request(server.url + path, { method: isMounted ? method : "GET", headers }, async (reply) => {
      alter.reply?.(path, reply.headers);
      if (isMounted || reply.statusCode !== 204) return reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
      reply.resume();
      if (url === "/favicon.ico") return outgoing.writeHead(204).end();
      if (alter.redirects?.[url]) return outgoing.writeHead(302, { location: alter.redirects[url] }).end();
      received.push(`${method} ${url} ${await text(incoming)}`.trim());
      outgoing.writeHead(200, { "content-type": "text/html", "cache-control": "no-store" }).end(
        '<!doctype html><p id="app">The application</p><form method="post" action="/comments"><input name="text" value="hello"><button>Send</button></form>',
      );
    }).on("error", () => outgoing.destroy());
    if (isMounted) incoming.pipe(asked);
    else asked.end();
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://localhost:${proxy.address().port}`,
    received,
    stop() {
      proxy.closeAllConnections();
      proxy.close();
    },
  };
}

/** Fills in the form that a page without scripts frames. `reader` is any page that runs scripts. */
export async function fillForm(frame, reader) {
  await frame.locator(".board").waitFor();
  const pictures = await frame.locator(".puzzle").evaluate((puzzle) => ({
    image: puzzle.querySelector("img").src,
    strip: puzzle.querySelector("image")?.getAttribute("href"),
    cells: [...puzzle.querySelectorAll("select, input")].map((field) => (field.name === "tile" ? field.value : field.name)),
  }));
  // The pictures are laid out as in the widget, where readPuzzle can read them.
  const widget = await reader.evaluateHandle(async ({ image, strip, cells }) => {
    const root = document.createElement("div").attachShadow({ mode: "open" });
    const load = (url) => fetch(url).then((reply) => reply.blob()).then(createImageBitmap);
    const add = (name, value, bitmap, x, y, side) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
      if (bitmap) canvas.getContext("2d").drawImage(bitmap, -x, -y);
      root.appendChild(document.createElement("div")).append(canvas);
      root.lastChild.setAttribute(name, value);
    };
    document.body.append(root.host);
    add("part", "board", await load(image), 9, 9, 648);
    for (const cell of cells) add("data-cell", cell);
    const symbols = strip && (await load(strip));
    for (let x = 0; x < symbols?.width; x += 160) add("data-value", x / 160 + 1, symbols, x, 0, 160);
    return root.host;
  }, pictures);
  const numbers = (await widget.evaluate(readPuzzle)).map((selector) => selector.match(/\d+/)[0]);
  while (numbers.length) {
    if (pictures.strip) await frame.locator(`select[name="${numbers.shift()}"]`).selectOption(numbers.shift());
    else await frame.locator(`[name=tile][value="${numbers.shift()}"]`).check();
  }
}
