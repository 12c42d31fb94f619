/** @import { State } from "./flow.js" */
/** @import { Strings } from "./language.js" */
import { Service } from "./api.js";
import { createCard } from "./card.js";
import { assign } from "./dom.js";
import { Flow } from "./flow.js";
import { linkForm, openMode } from "./form.js";
import { chooseLanguage, loadStrings, speaker } from "./language.js";

/** An id is good only for the values that these had when it was asked for. */
const BINDING = ["sitekey", "action", "cdata", "endpoint"];

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export class SudokuCaptcha extends HTMLElement {
  static formAssociated = true;
  static observedAttributes = [...BINDING, "name", "form", "lang", "theme", "open", "help-url", "strings"];

  #service = new Service(this);
  /** @type {Flow} */
  #flow = new Flow(
    this.#service,
    { changed: () => this.#card.changed(), submit: () => this.#card.submit(), focusSubmit: () => this.#card.focusSubmit() },
    () => this.#update(),
  );
  #card = createCard(this.attachShadow({ mode: "open" }), this.#flow, {
    open: () => this.#open(),
    close: () => this.#close(),
    redraw: () => this.#render(),
  });
  #form = linkForm(this, this.#flow, this.#card.start, {
    open: () => this.#open(),
    demand: () => {
      this.#demanded = true;
      this.#render();
      this.#card.focus();
    },
  });

  /** @type {AbortController | undefined} */
  #connection;
  #wantedLanguage = "en";
  #language = "en";
  /** @type {Strings} */
  #translation = {};
  /** @type {Strings} */
  #overrides = {};
  #demanded = false;
  /** @type {Element | null | undefined} What had the focus before the widget opened. */
  #opener;
  /** @type {{ resolve: (id: string) => void, reject: (reason: unknown) => void }[]} */
  #callers = [];
  /** @type {{ state: State, id: string }} What the page was last told. */
  #told = { state: "idle", id: "" };

  /** The verification id, or "". Assigning "" resets a solved widget. */
  get value() {
    return this.#flow.id;
  }

  set value(value) {
    if (value === "" && this.#flow.id) this.reset();
  }

  get state() {
    return this.#flow.state;
  }

  /** @returns {Strings} The site's own wording. */
  get strings() {
    return this.#overrides;
  }

  /** @param {Strings | string | null} strings An object, or its JSON. */
  set strings(strings) {
    try {
      this.#overrides = (typeof strings === "string" ? JSON.parse(strings) : strings) ?? {};
    } catch (error) {
      console.error(`<sudoku-captcha> strings: ${error}`);
    }
    this.#render();
  }

  reset() {
    this.#demanded = false;
    this.#flow.reset();
  }

  /** @returns {Promise<string>} The id, once the visitor has earned it. */
  execute() {
    return new Promise((resolve, reject) => {
      this.#flow.checkExpiry();
      if (this.value) return resolve(this.value);
      this.#callers.push({ resolve, reject });
      this.#open();
    });
  }

  connectedCallback() {
    // A framework may have set these before the script ran, which hides the accessors.
    for (const name of /** @type {const} */ (["value", "strings"])) {
      if (!Object.hasOwn(this, name)) continue;
      const early = /** @type {any} */ (this[name]);
      Reflect.deleteProperty(this, name);
      this[name] = early;
    }
    this.#connection?.abort();
    const { signal } = (this.#connection = new AbortController());
    this.#form.connect(signal);
    prefersDark.addEventListener("change", () => this.#render(), { signal });
    const pageLanguage = new MutationObserver(() => this.#translate());
    pageLanguage.observe(document.documentElement, { attributeFilter: ["lang"] });
    signal.addEventListener("abort", () => pageLanguage.disconnect());
    this.#translate();
  }

  disconnectedCallback() {
    this.#connection?.abort();
    // An element that is only being moved is back by then. An id is kept either way.
    queueMicrotask(() => this.isConnected || this.value || this.reset());
  }

  /**
   * @param {string} name
   * @param {string | null} before
   * @param {string | null} after
   */
  attributeChangedCallback(name, before, after) {
    if (before === after) return;
    if (name === "strings") this.strings = after;
    if (BINDING.includes(name)) this.reset();
    if (this.#connection) this.#translate();
  }

  formResetCallback() {
    this.reset();
  }

  #open() {
    const flow = this.#flow;
    const focused = /** @type {Document} */ (this.getRootNode()).activeElement;
    if (focused !== this) this.#opener = focused;
    if (flow.state !== "solving" && !flow.busy && !flow.id) {
      this.#translate();
      flow.start();
    }
    this.#card.focus();
  }

  #close() {
    this.reset();
    if (openMode(this)) /** @type {HTMLElement | null} */ (this.#opener)?.focus();
  }

  async #translate() {
    const language = (this.#wantedLanguage = chooseLanguage(this));
    this.#render();
    if (language === this.#language) return;
    const translation = await loadStrings(language, this.#service).catch(() => {});
    if (language !== this.#wantedLanguage) return;
    // English stands in for a language that did not arrive, until the next start.
    this.#language = this.#wantedLanguage = translation ? language : "en";
    this.#translation = translation ?? {};
    this.#render();
  }

  #render() {
    const say = speaker({ ...this.#translation, ...this.#overrides });
    const theme = this.getAttribute("theme");
    assign(this, { state: this.state });
    this.#card.render({
      say,
      language: this.#language,
      translating: this.#language !== this.#wantedLanguage,
      dark: theme === "dark" || (theme !== "light" && prefersDark.matches),
      quiet: !!openMode(this),
      demanded: this.#demanded,
      helpUrl: this.getAttribute("help-url"),
    });
    this.#form.render(say("required"));
  }

  #update() {
    if (this.state !== this.#told.state) this.#demanded = false;
    this.#render();
    const { state, id, failure } = this.#flow;
    const before = this.#told;
    if (state === before.state) return;
    const told = (this.#told = { state, id });

    if (id || state === "error" || state === "idle") {
      for (const { resolve, reject } of this.#callers.splice(0)) {
        if (id) resolve(id);
        else reject(state === "error" ? failure : new DOMException("The widget was closed.", "AbortError"));
      }
    }
    /** @type {(type: string, detail?: object) => unknown} */
    const emit = (type, detail) =>
      // A listener may have reset the widget, and then the rest is no longer true.
      this.#told === told && this.dispatchEvent(new CustomEvent(type, { detail, bubbles: type !== "error", composed: type !== "error" }));
    if (id !== before.id) {
      emit("input");
      emit("change");
    }
    emit("statechange", { state, previous: before.state });
    if (state === "expired" && before.id) emit("expired");
    if (state === "error") emit("error", { ...failure, message: failure?.message });
    if (id) emit("verified", { id });
    if (this.value) this.#form.release();
  }
}
