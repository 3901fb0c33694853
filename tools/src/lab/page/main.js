// Puts the page together.

/** @param {Run} run */
function showHeading({ title, link, seed }) {
  document.title = `${title} · Tickwright lab`;
  select("h1", HTMLElement).textContent = title;
  select(".link", HTMLElement).textContent =
    `${link.rtt_ms} ms round trip · ${link.jitter_ms} ms jitter · ${link.loss_percent}% loss · seed ${seed}`;
}

/** @param {Panel[]} panels */
function layOut(panels) {
  const grid = select("main", HTMLElement);
  const rows = panels.length <= 3 ? 1 : 2;
  grid.style.setProperty("--columns", String(Math.min(4, Math.ceil(panels.length / rows))));
  grid.append(...panels.map((panel) => panel.element));
}

/** @param {Run} run */
function main(run) {
  const recording = new Recording(run);
  const playback = new Playback(recording);
  const viewport = new SharedViewport(frameAction(recording));
  const panels = recording.views.map((view) => new Panel(recording, view, viewport, playback));
  const timeline = new Timeline(recording);
  showHeading(run);
  layOut(panels);
  bindControls(playback, viewport);
  bindKeys(playback, viewport, recording);

  const drawPanels = () => panels.forEach((panel) => panel.draw(playback.ms));
  const drawAll = () => {
    drawPanels();
    timeline.draw();
  };
  playback.addEventListener("change", () => panels.forEach((panel) => panel.listEvents(playback.ms)));
  playback.addEventListener("change", drawPanels);
  viewport.addEventListener("change", drawPanels);
  const resizes = new ResizeObserver(drawAll);
  panels.forEach((panel) => resizes.observe(panel.element));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  playback.seek(0);
}

main(JSON.parse(select("#run", HTMLScriptElement).text));
