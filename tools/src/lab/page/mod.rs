//! The lab's page: one self-contained HTML file that plays every view of a run side by side.

use serde_json::Value;

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");

/// The scripts share one scope, and `main.js` starts them. The first three are shared with the console.
const SCRIPT: &str = concat!(
    include_str!("../../page/dom.js"),
    include_str!("../../page/surface.js"),
    include_str!("../../page/camera.js"),
    include_str!("recording.js"),
    include_str!("format.js"),
    include_str!("framing.js"),
    include_str!("viewport.js"),
    include_str!("stage.js"),
    include_str!("playback.js"),
    include_str!("panel.js"),
    include_str!("timeline.js"),
    include_str!("controls.js"),
    include_str!("main.js"),
);

/// The page that plays `data`, whose shape is `Run` in `recording.js`.
pub(super) fn render(data: &Value) -> String {
    // Only a `<` can end a script element or open a comment in it, and JSON has one only inside a string.
    let json = data.to_string().replace('<', r"\u003c");
    // The data goes in last, so that nothing in it is taken for a placeholder.
    TEMPLATE.replace("/*{style}*/", STYLE).replace("/*{script}*/", SCRIPT).replace("/*{data}*/", &json)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn text_in_the_data_stays_text() {
        let text = r"</script></SCRIPT ><!--<script> \< /*{style}*/ /*{script}*/ /*{data}*/";
        let data = json!({ "title": text, "units": { text: [text] } });

        let page = render(&data);

        let (_, rest) = page.split_once(r#"<script id="run" type="application/json">"#).unwrap();
        let (embedded, _) = rest.split_once('<').unwrap();
        assert_eq!(serde_json::from_str::<Value>(embedded).unwrap(), data);
    }

    #[test]
    fn every_placeholder_is_filled() {
        assert!(!render(&json!({})).contains("/*{"));
    }
}
