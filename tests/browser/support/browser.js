import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** The headless shell is Chromium without windows or a back/forward cache, and needs a quarter less CPU. */
function findChromium(prefersShell) {
  const names = [...(prefersShell ? ["chromium-headless-shell"] : []), "chromium", "chromium-browser", "google-chrome"];
  const candidates = names.flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const path = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!path) throw new Error("Chromium is not on PATH: install it, or set CHROMIUM");
  return path;
}

/** Passing --disable-features replaces Playwright's own list, so this includes those that the tests need. */
const DISABLED_FEATURES = [
  // Each of these starts a renderer for every window, which is a third of a short test's cost.
  "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "SpareRendererForSitePerProcess",
  // These make background requests.
  "AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch",
  // These interfere with automation.
  "AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "PaintHolding",
];

export const launchOptions = ({ scrollbars = false, backForwardCache = false } = {}) => ({
  executablePath: findChromium(!backForwardCache),
  args: [
    "--disable-gpu",
    `--disable-features=${DISABLED_FEATURES}`,
    // Names under .test are plain-HTTP sites that are not localhost. No other name resolves.
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
  ],
  ignoreDefaultArgs: ["--disable-back-forward-cache", ...(scrollbars ? ["--hide-scrollbars"] : [])],
});

/** The browser that all test files share under `run`. A file that runs alone, or has options, gets a new one. */
export const startBrowser = (options) =>
  process.env.SHARED_BROWSER && !options ? chromium.connect(process.env.SHARED_BROWSER) : chromium.launch(launchOptions(options));
