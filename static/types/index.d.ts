// The element's public types live in the npm package, which ships them.
export type * from "../../npm/types/element.js";
