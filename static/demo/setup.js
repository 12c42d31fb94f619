// Fills in the page that stands in for the demo while that is off.

import { byId, enableCopyButtons, showCode } from "./code.js";
import { htmlSnippet, verifySnippet } from "./snippets.js";

const { theme = "auto", lang = "auto" } = byId("steps").dataset;

showCode("html-snippet", htmlSnippet({ theme, lang }));
showCode("verify-snippet", verifySnippet());
enableCopyButtons();
