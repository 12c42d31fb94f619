import { test } from "node:test";
import { startApplication } from "./application.js";
import { PROXIES, startProxy } from "./proxies.js";
import { createService } from "./service.js";

/**
 * Starts every proxy in front of one application. `scenario(name, config, steps)` then makes a test for each proxy,
 * with a new service that has this config.
 */
export async function setUpProxies() {
  const [service, application] = await Promise.all([createService(), startApplication()]);
  await service.start();
  const proxies = await Promise.all(PROXIES.map((name) => startProxy(name, service, application.address)));

  function scenario(name, config, steps) {
    for (const [index, proxy] of proxies.entries()) {
      test(`${PROXIES[index]}: ${name}`, async (t) => {
        await service.start(config);
        application.take();
        await steps(proxy, t);
      });
    }
  }
  return { service, application, scenario };
}
