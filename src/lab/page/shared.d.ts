// What the page takes from the console's modules, which `mod.rs` puts in the same scope as its own scripts.

declare const select: typeof import("../../console/page/dom.js").select;
declare const listItem: typeof import("../../console/page/dom.js").listItem;
declare const Surface: typeof import("../../console/page/surface.js").Surface;
declare const Camera: typeof import("../../console/page/camera.js").Camera;

type Surface = import("../../console/page/surface.js").Surface;
type Colour = import("../../console/page/surface.js").Colour;
type Bounds = import("../../console/page/camera.js").Bounds;
