// The files here are never run. tsc checks that the types accept right uses and refuse wrong ones.

import { type State, loadWidget } from "sudoku-captcha";

await loadWidget("/captcha", { nonce: "abc" });
// @ts-expect-error It needs an endpoint.
await loadWidget();

const widget = document.querySelector("sudoku-captcha")!;
widget satisfies HTMLElement;
widget.state satisfies State;
(await widget.execute()) satisfies string;
widget.addEventListener("verified", (event) => event.detail.id satisfies string);
widget.addEventListener("error", (event) => event.detail.code satisfies string);
widget.addEventListener("click", (event) => event.clientX satisfies number);
// @ts-expect-error The state is read-only.
widget.state = "verified";
// @ts-expect-error This event has no id.
widget.addEventListener("statechange", (event) => event.detail.id);
