//! The console's page: HTML, CSS and ES modules, embedded as they are written.

use axum::{
    Router,
    http::{HeaderName, header},
    routing::get,
};
use tickwright_tools::page::{CAMERA_JS, DOM_JS, SURFACE_JS};

/// Only the page's own files may run, and no string may become markup.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// The lab's page has these too.
const SHARED_FILES: [(&str, &str, &str); 3] = [
    ("/page/camera.js", "text/javascript", CAMERA_JS),
    ("/page/dom.js", "text/javascript", DOM_JS),
    ("/page/surface.js", "text/javascript", SURFACE_JS),
];

/// The path, media type and text of each file.
macro_rules! files {
    ($($media_type:literal: $($name:literal),+;)+) => {
        [$($((concat!("/page/", $name), $media_type, include_str!(concat!("page/", $name)))),+),+]
    };
}

const PLAYTEST_FILES: [(&str, &str, &str); 12] = files! {
    "text/css": "play/view.css";
    "text/javascript":
        "play/chat-box.js", "play/controls.js", "play/hud.js", "play/join-form.js", "play/log.js", "play/minimap.js",
        "play/party.js", "play/session.js", "play/skill-bar.js", "play/stage.js", "play/view.js";
};

pub(super) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let index = include_str!("page/index.html").replace("<!-- play/view.html -->", include_str!("page/play/view.html"));
    let files = files! {
        "image/svg+xml": "icon.svg";
        "text/css": "console.css", "views.css";
        "text/javascript":
            "api.js", "confirm.js", "focus.js", "format.js", "ground.js", "header.js",
            "main.js", "network.js", "poller.js", "table.js", "tables.js", "toast.js",
            "profiler/chart.js", "profiler/palette.js", "profiler/tick.js", "profiler/view.js",
            "world/crowd.js", "world/inspector.js", "world/legend.js", "world/map.js", "world/search.js",
            "world/selection.js", "world/spaces.js", "world/spawner.js", "world/view.js";
    };
    files
        .into_iter()
        .chain(SHARED_FILES)
        .chain(PLAYTEST_FILES)
        .fold(Router::new().route("/", get((headers("text/html"), index))), |router, (path, media_type, text)| {
            router.route(path, get((headers(media_type), text)))
        })
}

fn headers(media_type: &str) -> [(HeaderName, String); 5] {
    [
        (header::CONTENT_TYPE, format!("{media_type}; charset=utf-8")),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY.into()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
        (header::REFERRER_POLICY, "same-origin".into()),
        // Another build may be serving on this port tomorrow.
        (header::CACHE_CONTROL, "no-cache".into()),
    ]
}
