// The buttons, the scrubber and the keyboard.
/* exported bindControls, bindKeys */

/** @param {Playback} playback */
function bindControls(playback) {
  const play = select(".play", HTMLElement);
  const speed = select(".speed", HTMLSelectElement);
  const clock = select(".clock", HTMLElement);
  const scrubber = select(".tracks input", HTMLInputElement);
  scrubber.max = String(playback.lastTick);

  play.addEventListener("click", () => playback.toggle());
  select(".back", HTMLElement).addEventListener("click", () => playback.step(-1));
  select(".forward", HTMLElement).addEventListener("click", () => playback.step(1));
  speed.addEventListener("change", () => (playback.speed = Number(speed.value)));
  scrubber.addEventListener("input", () => playback.seek(scrubber.valueAsNumber));

  playback.addEventListener("change", () => {
    play.textContent = playback.playing ? "Pause" : "Play";
    clock.textContent = `${formatTime(playback.ms)} · tick ${playback.tick} of ${playback.lastTick}`;
    scrubber.valueAsNumber = playback.tick;
    scrubber.ariaValueText = formatTime(playback.ms);
  });
}

/** @param {Playback} playback @param {Recording} recording */
function bindKeys(playback, { views }) {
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
