// Observes the widget's public interface in a real page. Each observer returns plain JSON, which
// record.js saves from a released binary and release.test.js compares with this build.
// Nothing here may depend on the layout or on a class name.

import { readdirSync } from "node:fs";
import { SITEKEY, fill, form, part, refuseChallenge, setUp, solve, start, stateOf, submittedFields, waitForState } from "../support/index.js";
import { tour } from "../support/tour.js";

// The long no-puzzle wait holds the widget in the state "working" while it is observed. No test waits for its end.
export const { server, visit } = await setUp({ limits: { no_puzzle_wait: 60, no_puzzle_work: 0.01 }, test_keys: true });

const TEST_KEY = "00000000-0000-4000-8000-000000000001";
const EVENTS = ["input", "change", "statechange", "verified", "expired", "error"];

/** Each custom property, with a value that no theme uses, and the standard properties where it must appear. */
const CUSTOM_PROPERTIES = {
  "--sudoku-captcha-accent": ["rgb(1, 2, 3)", "color$"],
  "--sudoku-captcha-success": ["rgb(2, 3, 4)", "color$"],
  "--sudoku-captcha-error": ["rgb(3, 4, 5)", "color$"],
  "--sudoku-captcha-background": ["rgb(4, 5, 6)", "^background-color$"],
  "--sudoku-captcha-text": ["rgb(5, 6, 7)", "^color$"],
  "--sudoku-captcha-border": ["rgb(6, 7, 8)", "^border-.*color$"],
  "--sudoku-captcha-font": ["cursive", "^font-family$"],
  "--sudoku-captcha-radius": ["17px", "radius$"],
  "--sudoku-captcha-width": ["411px", "^width$"],
};

const ADAPTERS = ["recaptcha/api.js", "1/api.js", "1/api.js?recaptchacompat=off", "turnstile/v0/api.js", "turnstile/v0/api.js?compat=recaptcha"];

const tag = (attributes = "") => `<sudoku-captcha help-url="/contact" ${attributes}></sudoku-captcha>`;
const setAttribute = (widget, name, value) => widget.evaluate((element, pair) => element.setAttribute(...pair), [name, value]);
const visibleElements = (widget) => widget.locator("*:visible");

/** An object with each key's result of `observe`, run one after another. */
async function forEachKey(keys, observe) {
  const results = {};
  for (const key of keys) results[key] = await observe(key);
  return results;
}

/** Takes widgets through everything that they can show, and returns each step's result of `observe(widget)`. */
async function atEveryStep(t, observe, { attributes = "", ...options } = {}) {
  const results = {};
  const open = (more = "", overrides = {}) => visit(t, form(tag(`${attributes} ${more}`)), { ...options, ...overrides });
  const main = await open("", { before: (page) => page.clock.install() });
  await tour(main.page, main.widget, async (name) => (results[name] = await observe(main.widget)));

  for (const puzzle of ["sudoku", "sudoku6", "match"]) {
    const { widget } = await open("", { config: { site: { puzzle } } });
    await start(widget);
    await part(widget, "example-toggle").click();
    await part(widget, "example").waitFor();
    await part(widget, "submit").click();
    results[`${puzzle}, unfinished, with its example`] = await observe(widget);
  }
  for (const [name, more, overrides] of [
    ["test key", `sitekey="${TEST_KEY}"`],
    ["unknown site key", 'sitekey="mistyped"'],
    ["wrong origin", "", { host: "other.test" }],
    ["bad action", 'action="sign up!"'],
    ["offline"],
  ]) {
    const { page, widget } = await open(more, overrides);
    await page.context().setOffline(name === "offline");
    await widget.evaluate((element) => element.execute().catch(() => {}));
    results[name] = await observe(widget);
  }
  return results;
}

/** The state, and the visible parts that a page's ::part() rule can select. */
async function stateAndParts(widget) {
  const names = await visibleElements(widget).evaluateAll((elements) =>
    elements.filter((element) => element.getRootNode().host?.localName === "sudoku-captcha").flatMap((element) => [...element.part]),
  );
  return { state: await stateOf(widget), stateAttribute: await widget.getAttribute("state"), parts: [...new Set(names)].sort() };
}

/** The custom properties whose values show on some visible element. */
const appliedProperties = (widget) =>
  visibleElements(widget).evaluateAll((elements, properties) => {
    const styles = elements.map((element) => getComputedStyle(element));
    const standard = [...styles[0]].filter((name) => !name.startsWith("--"));
    return Object.entries(properties)
      .filter(([, [value, pattern]]) => standard.some((name) => name.match(pattern) && styles.some((style) => style.getPropertyValue(name) === value)))
      .map(([name]) => name);
  }, CUSTOM_PROPERTIES);

export const OBSERVERS = {
  "states and parts": (t) => atEveryStep(t, stateAndParts),

  "custom properties": (t) =>
    forEachKey(["light", "dark"], async (colorScheme) => {
      const head = `<style>form { ${Object.entries(CUSTOM_PROPERTIES).map(([name, [value]]) => `${name}: ${value}`).join(";")} }</style>`;
      const { page, widget } = await visit(t, form(tag()), { head, colorScheme, reducedMotion: "reduce", before: (page) => page.clock.install() });
      const applied = [];
      await tour(page, widget, async () => applied.push(...(await appliedProperties(widget))));
      return [...new Set(applied)].sort();
    }),

  /** Each key that a site can override, with the placeholders that the widget fills in. */
  async "string keys"(t) {
    const placeholders = ["row", "column", "value", "when"];
    // English is built into the script, so the served keys come from a translation.
    const german = await (await fetch(`${server.url}/widget/de.json`)).json();
    const marked = Object.keys(german).map((key) => [key, `«${key}|${placeholders.map((name) => `{${name}}`).join("|")}»`]);
    const attributes = `strings='${JSON.stringify({ ...Object.fromEntries(marked), dir: "rtl" })}'`;
    const keys = {};
    await atEveryStep(t, async (widget) => {
      for (const [, key, filled] of (await widget.ariaSnapshot()).matchAll(/«(\w+)\|(.*?)»/g)) {
        keys[key] = placeholders.filter((name) => german[key].includes(`{${name}}`) && !filled.includes(`{${name}}`));
      }
      if (await part(widget, "start").evaluate((element) => getComputedStyle(element).direction === "rtl")) keys.dir = [];
    }, { attributes });
    return Object.fromEntries(Object.entries(keys).sort());
  },

  async languages(t) {
    const { widget } = await visit(t);
    const tags = readdirSync(new URL("../../../static/lang", import.meta.url)).map((file) => file.replace(".json", ""));
    for (const language of tags) {
      await setAttribute(widget, "lang", language);
      await part(widget, "start").and(widget.locator(`:lang(${language})`)).waitFor();
    }
    return tags;
  },

  "data-cell and data-value": (t) =>
    forEachKey(["sudoku", "sudoku6", "match"], async (puzzle) => {
      const { page, widget } = await visit(t, form(), { config: { site: { puzzle } } });
      const reply = page.waitForResponse("**/challenge");
      await start(widget);
      const { blanks } = await (await reply).json();
      const numbers = (name) => widget.locator(`button[${name}]:visible`).evaluateAll((all, name) => all.map((each) => each.getAttribute(name)).join(), name);
      const [cells, values] = [await numbers("data-cell"), await numbers("data-value")];
      const areTheBlanks = cells === blanks?.toSorted((a, b) => a - b).join();
      return { cells: areTheBlanks ? "the challenge's blanks" : cells, values, solves: (await solve(widget)) !== "" };
    }),

  async attributes(t) {
    const observed = {};
    const outside = tag(`form="join" name="proof" sitekey="${SITEKEY}" action="signup" cdata="plan-2"`);
    const { page, widget } = await visit(t, form("", 'id="join"') + outside);
    const request = page.waitForRequest("**/challenge");
    await start(widget);
    const { sitekey, action, cdata } = (await request).postDataJSON();
    observed["sitekey, action, cdata"] = { sitekey, action, cdata };
    observed["help-url"] = await part(widget, "help").getAttribute("href");
    await solve(widget);
    await page.click("#send");
    observed["form, name"] = (await server.verify((await submittedFields(page)).proof)).success;

    observed.name = await forEachKey(["", 'name=""'], async (name) => {
      const { page, widget } = await visit(t, form(tag(`sitekey="${TEST_KEY}" ${name}`)));
      await widget.evaluate((element) => element.execute());
      await page.click("#send");
      return Object.keys(await submittedFields(page)).join();
    });

    observed.open = await forEachKey(["submit", "manual"], async (mode) => {
      const { page, widget } = await visit(t, form(tag(`sitekey="${TEST_KEY}" open="${mode}"`)));
      const visible = await part(widget, "card").isVisible();
      await page.click("#send");
      return { visible, sendsAnId: (await submittedFields(page))["sudoku-captcha-response"] !== "" };
    });

    const plain = await visit(t);
    observed.theme = await forEachKey(["auto on light", "auto on dark", "light on dark", "dark on light"], async (name) => {
      const [theme, colorScheme] = name.split(" on ");
      await plain.page.emulateMedia({ colorScheme });
      await setAttribute(plain.widget, "theme", theme);
      // The page hears of a new colour scheme with its next frame.
      await plain.page.evaluate(() => new Promise(requestAnimationFrame));
      const green = await part(plain.widget, "card").evaluate((card) => getComputedStyle(card).color.match(/[\d.]+/g)[1]);
      return green > 128 ? "light text" : "dark text";
    });

    const changes = { sitekey: SITEKEY, action: "login", cdata: "plan-3", endpoint: `${server.url}/` };
    observed["state after a change"] = await forEachKey(Object.keys(changes), async (name) => {
      await start(plain.widget);
      await setAttribute(plain.widget, name, changes[name]);
      return stateOf(plain.widget);
    });

    await setAttribute(plain.widget, "endpoint", "/elsewhere");
    const [moved] = await Promise.all([plain.page.waitForRequest("**/challenge"), part(plain.widget, "start").click()]);
    observed.endpoint = new URL(moved.url()).pathname;
    return observed;
  },

  async members(t) {
    const { widget } = await visit(t, form(tag(`sitekey="${TEST_KEY}"`)));
    return widget.evaluate(async (element) => {
      const types = Object.fromEntries(["value", "state", "strings", "reset", "execute"].map((name) => [name, typeof element[name]]));
      const stateAfter = async (action) => {
        await element.execute();
        action();
        return element.state;
      };
      const cancelled = element.execute().catch((error) => error.name);
      element.reset();
      const observed = {
        types,
        "value at rest": element.value,
        "execute(), then reset()": await cancelled,
        "execute() resolves with value": (await element.execute()) === element.value && element.value !== "",
        "reset()": await stateAfter(() => element.reset()),
        "form.reset()": await stateAfter(() => element.closest("form").reset()),
        'value = ""': await stateAfter(() => (element.value = "")),
        'value = "other"': await stateAfter(() => (element.value = "other")),
      };
      element.setAttribute("sitekey", "mistyped");
      observed["execute() that fails"] = await element.execute().catch((error) => error.code);
      element.strings = { start: "Own wording" };
      observed.strings = { read: element.strings.start, shown: element.shadowRoot.textContent.includes("Own wording") };
      return observed;
    });
  },

  /** The events of a pass, an expiry and a rate limit: their order, and each one's flags and detail. */
  async events(t) {
    const { page, widget } = await visit(t, form(), { before: (page) => page.clock.install() });
    const log = await widget.evaluateHandle((element, types) => {
      const events = [];
      for (const type of types) {
        element.addEventListener(type, ({ bubbles, composed, detail }) => {
          const copy = { ...detail };
          if (copy.id) copy.id = copy.id === element.value ? "the element's value" : copy.id;
          if (copy.message) copy.message = typeof copy.message;
          events.push([`${events.length + 1}. ${type}`, { bubbles, composed, detail: copy }]);
        });
      }
      return events;
    }, EVENTS);
    await start(widget);
    await fill(widget);
    await part(widget, "submit").click();
    await waitForState(widget, "verified");
    await page.clock.fastForward("20:00");
    await refuseChallenge(page, 429);
    await part(widget, "start").click();
    await waitForState(widget, "error");
    return Object.fromEntries(await log.jsonValue());
  },

  /** For each vendor's script: the globals that it adds with their methods, and the form fields of a widget. */
  adapters: (t) =>
    forEachKey(ADAPTERS, async (path) => {
      const { page } = await visit(t, form('<div id="box"></div>'), { script: "" });
      const before = await page.evaluate(() => Object.keys(window));
      await page.addScriptTag({ url: `${server.url}/${path}` });
      return page.evaluate(([before, sitekey]) => {
        const names = Object.keys(window).filter((name) => !before.includes(name));
        const methods = (api) => Object.keys(api).filter((name) => typeof api[name] === "function").sort();
        const widgetId = window[names[0]].render("box", { sitekey });
        const fields = [...document.querySelectorAll("#box [name]")].filter((field) => field.name);
        return {
          globals: Object.fromEntries(names.map((name) => [name, methods(window[name])])),
          widgetId,
          fields: fields.map(({ localName, id, name }) => `${localName}#${id}[name=${name}]`),
        };
      }, [before, SITEKEY]);
    }),
};
