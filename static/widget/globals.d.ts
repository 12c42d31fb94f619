// What static/build.js provides to the widget's scripts.

/** The language tags of the files in static/lang. */
declare const LANGUAGES: string[];
/** The service's root, relative to the running script. */
declare const ROOT: string;
/** A hash of the files under /widget/. */
declare const VERSION: string;
/** An `import()` that a site's own bundler leaves alone. */
declare function importUrl(url: string): Promise<any>;

declare module "*.css" {
  const minified: string;
  export default minified;
}
