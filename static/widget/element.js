/** @import { Adapter, ProbeCause } from "./adapter.js" */
/** @import { State } from "./flow.js" */
/** @import { Strings } from "./language.js" */
import { addStyle } from "./sheet.js";
import { chooseLanguage, loadStrings, translator } from "./language.js";
import { Service } from "./api.js";
import { linkForm, openMode } from "./form/submit.js";
import { createCard } from "./card.js";
import { setAttributes } from "./dom.js";
import { FormControl } from "./form/control.js";
import { Flow } from "./flow.js";

/** A challenge and its id depend on these, so changing one resets the widget. */
const CHALLENGE_ATTRIBUTES = ["sitekey", "action", "cdata", "endpoint"];

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export class SudokuCaptcha extends FormControl {
  static observedAttributes = [...CHALLENGE_ATTRIBUTES, "name", "form", "lang", "theme", "open", "optional", "help-url", "strings"];

  /** @type {Adapter | undefined} Set by a vendor's adapter. */
  adapter;

  #service = new Service(this);
  /** @type {Flow} */
  #flow = new Flow(
    this.#service,
    {
      changed: () => {
        this.#submitBlocked = false;
        this.#card.changed();
      },
      load: async (file) => {
        const module = await this.#service.load(file);
        addStyle(module.STYLE);
        return module;
      },
      submit: () => this.#card.submit(),
      focusSubmit: () => this.#card.focusSubmit(),
    },
    () => this.#update(),
  );
  #card = createCard(this.attachShadow({ mode: "open" }), this.#flow, {
    open: () => this.#open(),
    close: () => this.#close(),
    redraw: () => this.#render(),
  });
  #form = linkForm(this, this.#flow, this.#card.start, {
    open: () => this.#open(),
    probe: (cause) => {
      this.#touched = true;
      this.#probe(cause);
    },
    verify: () => this.#card.submit(),
    showRequired: () => {
      this.#submitBlocked = true;
      this.#render();
      this.#card.focus();
    },
  });

  /** @type {AbortController | undefined} */
  #connection;
  #requestedLanguage = "en";
  #language = "en";
  /** @type {Strings} */
  #translation = {};
  /** @type {Strings} */
  #overrides = {};
  #submitBlocked = false;
  /** Whether the visitor has touched the form since the last answer was sent. */
  #touched = false;
  /** @type {Element | null | undefined} What had the focus before the widget opened. */
  #opener;
  /** @type {{ resolve: (id: string) => void, reject: (reason: unknown) => void }[]} The promises of execute(). */
  #pendingExecutes = [];
  /** @type {{ state: State, id: string }} What the latest events reported. */
  #reported = { state: "idle", id: "" };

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
    this.#submitBlocked = false;
    this.#flow.reset();
    // A page that sends every id as it comes, and then resets, must not get one after another.
    this.#probeSoon(this.#touched);
  }

  /** @returns {Promise<string>} Resolves with the id once the visitor has passed. */
  async execute() {
    const flow = this.#flow;
    flow.checkExpiry();
    if (flow.id) await flow.confirmId();
    const id = flow.id || (await new Promise((resolve, reject) => {
      this.#pendingExecutes.push({ resolve, reject });
      this.#open();
    }));
    flow.watchId();
    return id;
  }

  focus() {
    this.#card.focus();
  }

  connectedCallback() {
    // A property that was set before this class was defined shadows its accessor, so set it again.
    const own = /** @type {any} */ (this);
    for (const [name, value] of Object.entries(own)) {
      delete own[name];
      own[name] = value;
    }
    this.#connection?.abort();
    const { signal } = (this.#connection = new AbortController());
    this.#form.connect(signal);
    prefersDark.addEventListener("change", () => this.#render(), { signal });
    const observer = new MutationObserver(() => this.#loadLanguage());
    observer.observe(document.documentElement, { attributeFilter: ["lang"] });
    // A page that rewrites itself removes the state attribute and the hidden input. Rendering restores them.
    observer.observe(this, { attributeFilter: ["state"], childList: true });
    signal.onabort = () => observer.disconnect();
    this.#loadLanguage();
    this.#probeSoon(true);
  }

  disconnectedCallback() {
    this.#connection?.abort();
    // Reset unless it is solved. Wait a microtask first, because moving an element also disconnects it.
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
    if (CHALLENGE_ATTRIBUTES.includes(name)) {
      this.#flow.forgetChallenges();
      this.reset();
    }
    if (this.#connection) this.#loadLanguage();
  }

  formResetCallback() {
    this.reset();
  }

  formDisabledCallback() {
    if (this.#connection) this.#render();
  }

  #open() {
    const flow = this.#flow;
    const focused = /** @type {Document} */ (this.getRootNode()).activeElement;
    if (focused !== this) this.#opener = focused;
    if (flow.state !== "solving" && !flow.busy && !flow.id) flow.start();
    this.#card.focus();
  }

  /** For adapters: whether this tab has a receipt for the element's site. */
  get hasReceipt() {
    return !!this.#service.receipt;
  }

  /** For adapters: tries for a silent pass without asking `adapter`. The promise settles when the service has replied. */
  trySilently() {
    const isAuto = this.hasAttribute("auto");
    // A hidden widget keeps its receipt for when it is opened.
    if (this.isConnected && this.willValidate && (isAuto || (!openMode(this) && this.offsetWidth))) this.#flow.probe(isAuto);
    return this.#flow.probing;
  }

  /** @param {ProbeCause} cause */
  #probe(cause) {
    if (this.adapter?.mayProbe(cause) ?? true) this.trySilently();
  }

  /**
   * Probes with no touch from the visitor. That takes `auto="load"`, or else a receipt.
   * @param {boolean} mayUseReceipt
   */
  #probeSoon(mayUseReceipt) {
    // A framework may be about to set more attributes, or to remove the element.
    queueMicrotask(() => (this.getAttribute("auto") === "load" || (mayUseReceipt && this.hasReceipt)) && this.#probe("load"));
  }

  #close() {
    this.reset();
    if (openMode(this)) /** @type {HTMLElement | null} */ (this.#opener)?.focus();
  }

  async #loadLanguage() {
    const language = chooseLanguage(this);
    const isRequested = language === this.#requestedLanguage;
    this.#requestedLanguage = language;
    this.#render();
    if (isRequested) return;
    const translation = await loadStrings(language, this.#service).catch(() => {});
    if (language !== this.#requestedLanguage) return;
    // If the download failed, show English. The next change of state tries again.
    this.#language = this.#requestedLanguage = translation ? language : "en";
    this.#translation = translation || {};
    this.#render();
  }

  #render() {
    const translate = translator(this.#translation, this.#overrides);
    const theme = this.getAttribute("theme");
    setAttributes(this, { state: this.state });
    this.#card.render({
      translate,
      language: this.#language,
      translating: this.#language !== this.#requestedLanguage,
      dark: theme === "dark" || (theme !== "light" && prefersDark.matches),
      hiddenAtRest: !!openMode(this),
      submitBlocked: this.#submitBlocked,
      hasOwnRule: !!this.#overrides.sudoku && !this.#overrides.askRow,
      disabled: this.matches(":disabled"),
      helpUrl: this.getAttribute("help-url"),
    });
    if (this.#connection) this.#form.render(translate("required"));
  }

  #update() {
    if (this.state !== this.#reported.state) this.#submitBlocked = false;
    if (this.state === "checking") this.#touched = false;
    this.#render();
    const { state, id, failure } = this.#flow;
    const before = this.#reported;
    if (state === before.state) return;
    const reported = (this.#reported = { state, id });

    if (id || state === "error" || state === "idle") {
      for (const { resolve, reject } of this.#pendingExecutes.splice(0)) {
        if (id) resolve(id);
        else reject(state === "error" ? failure : new DOMException("The widget was closed.", "AbortError"));
      }
    }
    /** @type {(type: string, detail?: object) => unknown} */
    const emit = (type, detail) =>
      // If a listener has reset the widget, the remaining events are out of date.
      this.#reported === reported && this.dispatchEvent(new CustomEvent(type, { detail, bubbles: type !== "error", composed: type !== "error" }));
    if (id !== before.id) {
      emit("input");
      emit("change");
    }
    emit("statechange", { state, previous: before.state });
    if (state === "expired" && before.id) emit("expired");
    if (state === "error") emit("error", { ...failure, message: failure?.message });
    if (id) emit("verified", { id });
    if (this.value) this.#form.onPassed();
  }
}
