import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

const succeeds = (socket) => once(socket, "listening").then(() => true, () => false);

/**
 * A port on loopback that stays free, even while its server restarts. The kernel gives out no port this low by itself,
 * and other test processes pass it over for as long as this one holds the UDP port of the same number.
 */
export async function freePort() {
  for (let port = 11_000; port < 20_000; port++) {
    const claim = createSocket("udp4").bind(port, "127.0.0.1").unref();
    const probe = (await succeeds(claim)) && createServer().listen(port, "127.0.0.1");
    if (probe && (await succeeds(probe))) return once(probe.close(), "close").then(() => port);
    claim.close();
  }
  throw new Error("No port is free");
}
