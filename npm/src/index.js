export { loadWidget } from "./loader.js";
