import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A web site to embed the widget in, on a different origin from the service. A form posted to /submit gets its fields back, as JSON in #sent. */
export async function startSite() {
  const routes = new Map();
  const server = createServer(async (request, response) => {
    const handler = [...routes].find(([prefix]) => request.url.startsWith(prefix))?.[1];
    if (handler) await handler(request, response);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://localhost:${server.address().port}`;

  const site = {
    url,
    /** Gives every path that starts with `prefix` to a `node:http` handler. */
    route: (prefix, handler) => routes.set(prefix, handler),
    /** Serves a file at a new address, and returns that. */
    serve(body, headers = {}) {
      const path = `/files/${routes.size}/`;
      site.route(path, (_, response) => response.writeHead(200, { "content-type": "text/html; charset=utf-8", ...headers }).end(body));
      return url + path;
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
  site.route("/favicon.ico", (_, response) => response.writeHead(204).end());
  site.route("/submit", async (request, response) => {
    const fields = JSON.stringify(Object.fromEntries(new URLSearchParams(await text(request))));
    response.writeHead(200, { "content-type": "text/html" }).end(`<!doctype html><pre id="sent">${fields.replaceAll("<", "\\u003c")}</pre>`);
  });
  return site;
}

/** Serves static/widget unbundled under /source/, to run one module on its own. */
export function serveWidgetSource(site) {
  site.route("/source/", async ({ url }, response) => {
    const path = new URL(url, site.url).pathname.replace("/source/", "../../../static/widget/");
    const code = await readFile(new URL(path, import.meta.url));
    response.writeHead(200, { "content-type": "text/javascript" }).end(code);
  });
}
