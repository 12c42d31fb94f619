export * from "./vue.js";
