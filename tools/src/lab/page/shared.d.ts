// What the page takes from the shared modules, which `mod.rs` puts in the same scope as its own scripts.

declare const select: typeof import("../../page/dom.js").select;
declare const listItem: typeof import("../../page/dom.js").listItem;
declare const Surface: typeof import("../../page/surface.js").Surface;
declare const Camera: typeof import("../../page/camera.js").Camera;

type Surface = import("../../page/surface.js").Surface;
type Colour = import("../../page/surface.js").Colour;
type Bounds = import("../../page/camera.js").Bounds;
