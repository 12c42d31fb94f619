import { text } from "node:stream/consumers";

let proxies = 0;

/**
 * Mounts a faulty proxy for `/verify` under a sub-path of the site. Each request meets the next of `faults`, and when
 * they run out it is passed on. A fault gets the `response` to write, the request's `body`, and `forward()`, which
 * sends the request to the service and returns the reply's text.
 */
export function faultyProxy(site, server, ...faults) {
  const path = `/proxy/${proxies++}`;
  const requests = [];
  site.route(`${path}/`, async (request, response) => {
    const body = await text(request);
    const key = request.headers["idempotency-key"];
    requests.push({ path: request.url.slice(path.length), key, fields: [...new URLSearchParams(body).keys()] });
    const headers = { "content-type": request.headers["content-type"], "idempotency-key": key };
    const forward = async () => (await fetch(`${server.url}/verify`, { method: "POST", headers, body })).text();
    const fault = faults.shift();
    if (fault) await fault({ response, body, forward });
    else response.end(await forward());
  });
  return { endpoint: site.url + path, requests };
}

/** A fault that answers in the service's place. */
export const answer = (status, body = "", headers = {}) => ({ response }) => response.writeHead(status, headers).end(body);
