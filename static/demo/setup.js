// Fills in the page that stands in for the demo while that is off.

import { byId, enableCopyButtons, showCode } from "./code.js";
import { htmlSnippet, verifySnippet } from "./snippets.js";

const { theme = "auto", lang = "auto", mode, sitekey } = byId("steps").dataset;

showCode("html-snippet", htmlSnippet({ theme, lang, mode }, sitekey));
showCode("verify-snippet", verifySnippet());
enableCopyButtons();
