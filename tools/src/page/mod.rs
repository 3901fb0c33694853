//! The scripts that the lab's page and the console's page share.

/// Finding and making elements.
pub const DOM_JS: &str = include_str!("dom.js");
/// Drawing on a canvas.
pub const SURFACE_JS: &str = include_str!("surface.js");
/// Which part of the world a canvas shows.
pub const CAMERA_JS: &str = include_str!("camera.js");
