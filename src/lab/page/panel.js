// One view's card: its header, its stage and its recent events.
/* exported Panel */

const RECENT_EVENT_MS = 1500;
const RECENT_EVENT_COUNT = 3;

class Panel {
  /** @param {Recording} recording @param {View} view @param {Bounds} bounds @param {Playback} playback */
  constructor(recording, view, bounds, playback) {
    const template = select("#panel", HTMLTemplateElement).content;
    this.element = document.importNode(select(".panel", HTMLElement, template), true);
    this.canvas = select("canvas", HTMLCanvasElement, this.element);
    this.eventList = select(".events", HTMLElement, this.element);
    this.recording = recording;
    this.view = view;
    this.bounds = bounds;

    this.element.style.setProperty("--team", `var(--${teamColour(recording, view.actor)})`);
    this.canvas.ariaLabel = `What ${view.name} sees`;
    select("h2", HTMLElement, this.element).textContent = view.name;
    select(".role", HTMLElement, this.element).textContent = view.actor ? "screen" : "what really happened";
    this.#offerLargestCorrection(playback);
  }

  /** @param {number} nowMs */
  draw(nowMs) {
    new Stage(this.canvas, this.recording, this.view, this.bounds).draw(nowMs);
    const recent = this.view.events.filter(({ ms }) => nowMs - RECENT_EVENT_MS < ms && ms <= nowMs);
    const items = recent.slice(-RECENT_EVENT_COUNT).map((event) => {
      const item = listItem(`${formatTime(event.ms)} · ${describeEvent(event)}`);
      item.dataset.event = event.type;
      return item;
    });
    this.eventList.replaceChildren(...items);
  }

  /** @param {Playback} playback */
  #offerLargestCorrection(playback) {
    const button = select(".largest", HTMLButtonElement, this.element);
    const largest = this.view.corrections.at(0);
    if (!this.view.actor) {
      button.remove();
    } else if (largest) {
      button.textContent = `largest correction ${formatDistance(largest.size_m)}`;
      button.title = `Go to ${formatTime(largest.ms)}`;
      button.addEventListener("click", () => playback.seekMs(largest.ms));
    } else {
      button.textContent = "no corrections";
      button.disabled = true;
    }
  }
}
