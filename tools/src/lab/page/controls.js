// The buttons, the scrubber and the keyboard.
/* exported bindControls, bindKeys */

const ZOOM_STEP = 1.5;

/** @param {Playback} playback @param {SharedViewport} viewport */
function bindControls(playback, viewport) {
  const play = select(".play", HTMLElement);
  const speed = select(".speed", HTMLSelectElement);
  const clock = select(".clock", HTMLElement);
  const scrubber = select(".tracks input", HTMLInputElement);
  scrubber.max = String(playback.lastTick);

  play.addEventListener("click", () => playback.toggle());
  select(".back", HTMLElement).addEventListener("click", () => playback.step(-1));
  select(".forward", HTMLElement).addEventListener("click", () => playback.step(1));
  select(".zoom-in", HTMLElement).addEventListener("click", () => viewport.zoom(ZOOM_STEP));
  select(".zoom-out", HTMLElement).addEventListener("click", () => viewport.zoom(1 / ZOOM_STEP));
  select(".fit", HTMLElement).addEventListener("click", () => viewport.reset());
  speed.addEventListener("change", () => (playback.speed = Number(speed.value)));
  scrubber.addEventListener("input", () => playback.seek(scrubber.valueAsNumber));

  playback.addEventListener("change", () => {
    play.textContent = playback.playing ? "Pause" : "Play";
    clock.textContent = `${formatTime(playback.ms)} · tick ${playback.tick} of ${playback.lastTick}`;
    scrubber.valueAsNumber = playback.tick;
    scrubber.ariaValueText = formatTime(playback.ms);
  });
}

/** @param {Playback} playback @param {SharedViewport} viewport @param {Recording} recording */
function bindKeys(playback, viewport, { views }) {
  const correctionsMs = views.flatMap((view) => view.corrections.map(({ ms }) => ms)).sort((a, b) => a - b);
  /** @type {Record<string, ((event: KeyboardEvent) => void) | undefined>} */
  const actions = {
    " ": () => playback.toggle(),
    arrowleft: ({ shiftKey }) => playback.step(shiftKey ? -10 : -1),
    arrowright: ({ shiftKey }) => playback.step(shiftKey ? 10 : 1),
    home: () => playback.seek(0),
    end: () => playback.seek(playback.lastTick),
    "-": () => shiftSpeed(-1),
    "+": () => shiftSpeed(1),
    "=": () => shiftSpeed(1),
    z: () => viewport.zoom(ZOOM_STEP),
    x: () => viewport.zoom(1 / ZOOM_STEP),
    f: () => viewport.reset(),
    c: () => playback.seekMs(correctionsMs.find((ms) => ms > playback.ms) ?? correctionsMs.at(0) ?? playback.ms),
  };
  document.addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event);
  });
}

/** @param {number} steps */
function shiftSpeed(steps) {
  const speed = select(".speed", HTMLSelectElement);
  speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + steps, speed.length - 1));
  speed.dispatchEvent(new Event("change"));
}
