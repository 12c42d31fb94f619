import { BINARY } from "../../browser/support/server.js";
import { createWorkspace } from "../../software/support/workspace.js";

/** Work for which any numbers will do, so that a test can pass without a browser. */
const FREE_WORK = "base_work = 0.001\nno_puzzle_work = 0.001";

/** The service with the site that `new-site --gate` writes. Each `start` replaces the last process, on the same port. */
export async function createService() {
  const workspace = await createWorkspace();
  const newSite = () => workspace.run(BINARY, "new-site", "--gate", "localhost");
  const sites = [newSite(), newSite()];
  const [key, otherKey] = sites.map((site) => site.match(/^key = "(.*)"/m)[1]);
  const address = `127.0.0.1:${workspace.port}`;
  let kill, starts = 0;

  return {
    key,
    otherKey,
    address,
    write: workspace.write,
    stop: () => kill?.(),
    /** `top` goes above the sites, `site` and `gate` into the first one's tables, and `limits` into [limits]. */
    async start({ top = "", site = "", gate = "", limits = FREE_WORK } = {}) {
      await kill?.();
      const first = sites[0].replace(/^\[site\.gate]$/m, (heading) => [site, heading, gate].join("\n"));
      const lines = [`listen = "${address}"`, `data_dir = "data-${starts++}"`, top, "[limits]", limits, first, sites[1]];
      workspace.write("config.toml", lines.join("\n"));
      kill = await workspace.start(BINARY, ["serve", "--config", "config.toml"]);
    },
  };
}
