//! The files of the playtest's view.

pub(super) const FILES: [(&str, &str, &str); 6] = files! {
    "text/css": "play/view.css";
    "text/javascript": "play/controls.js", "play/hud.js", "play/session.js", "play/stage.js", "play/view.js";
};
