// This module has no file: the build script in static/bundler generates it.

/** Lacks the strings that come with a file from lazy/ until that is loaded. */
export const ENGLISH: typeof import("../lang/en.json");
/** The language tags of the files in static/lang. */
export const LANGUAGES: string[];
/** style.css, minified. */
export const STYLE: string;
/** A hash of the files under /widget/. */
export const VERSION: string;
/** The service's root, relative to the running script. */
export const ROOT: string;
