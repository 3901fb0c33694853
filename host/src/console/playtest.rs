//! The files of the playtest's view.

pub(super) const FILES: [(&str, &str, &str); 12] = files! {
    "text/css": "play/view.css";
    "text/javascript":
        "play/chat-box.js", "play/controls.js", "play/hud.js", "play/join-form.js", "play/log.js", "play/minimap.js",
        "play/party.js", "play/session.js", "play/skill-bar.js", "play/stage.js", "play/view.js";
};
