// A form around the component, with the same interface as vue.js. Each callback adds a line to `page.events`.

import { StrictMode, createElement as h, useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { createRoot, hydrateRoot } from "react-dom/client";
import { renderToString } from "react-dom/server";
import { SudokuCaptcha } from "sudoku-captcha/react";

function Form({ initial, page, done }) {
  const [{ isShown = true, isIdLate, class: className, ...props }, setProps] = useState(initial);
  const [id, setId] = useState("");
  useEffect(() => {
    page.setProps = (changes) => flushSync(() => setProps((before) => ({ ...before, ...changes })));
    page.emptyId = () => setId("");
    done();
  }, []);

  const log = (type) => (detail) => page.events.push([type, detail?.code ?? detail].filter(Boolean).join(" "));
  const captcha = h(SudokuCaptcha, {
    ...props,
    className,
    ref: (handle) => void (page.captcha = handle ?? page.captcha),
    value: isIdLate ? "" : id,
    onChange(id) {
      setId(id);
      log("change")(id);
    },
    onVerified: log("verified"),
    onExpired: log("expired"),
    onStateChange: log("state"),
    onError: log("error"),
  });
  const buttons = [h("button", { name: "intent", value: "send" }, "Send"), h("button", { formNoValidate: true }, "Skip")];
  return h("form", { method: "post", action: "/submit", onSubmit: () => log("submit")(id) }, isShown && captcha, ...buttons);
}

const app = (initial, page, done) => h(StrictMode, null, h(Form, { initial, page, done }));

export const render = async (props) => renderToString(app(props));

export const mount = (root, props, page) =>
  new Promise((done) => (root.firstChild ? hydrateRoot(root, app(props, page, done)) : createRoot(root).render(app(props, page, done))));
