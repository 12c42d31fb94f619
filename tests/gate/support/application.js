import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { after } from "node:test";

const PAGE = '<!doctype html><p id="app">The application</p><form method="post" action="/comments"><input type="hidden" name="text"><button>Send</button></form>';

/** Answers every path with one page. `take()` returns the requests that have arrived since its last call. */
export async function startApplication() {
  const received = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    if (url === "/favicon.ico") return response.writeHead(204).end();
    received.push({ method, url, headers, body: await text(request) });
    response.writeHead(200, { "content-type": "text/html", "cache-control": "no-store" }).end(PAGE);
  });
  // A connection that timed out just as a proxy reused it would fail a request.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  after(() => server.close().closeAllConnections());
  return { address: `127.0.0.1:${server.address().port}`, take: () => received.splice(0) };
}
