// One view's card: its header, its stage and its recent events.
/* exported Panel */

const RECENT_EVENT_MS = 1500;
const RECENT_EVENTS_MAX = 100;

class Panel {
  /** @param {Recording} recording @param {View} view @param {SharedViewport} viewport @param {Playback} playback */
  constructor(recording, view, viewport, playback) {
    const template = select("#panel", HTMLTemplateElement).content;
    this.element = document.importNode(select(".panel", HTMLElement, template), true);
    this.canvas = select("canvas", HTMLCanvasElement, this.element);
    this.eventList = select(".events", HTMLElement, this.element);
    this.recording = recording;
    this.view = view;
    this.viewport = viewport;
    viewport.bind(this.canvas);

    this.element.style.setProperty("--team", `var(--${teamColour(recording, view.actor)})`);
    this.canvas.ariaLabel = `What ${view.name} sees`;
    select("h2", HTMLElement, this.element).textContent = view.name;
    select(".role", HTMLElement, this.element).textContent = view.actor ? "screen" : "what really happened";
    this.#offerLargestCorrection(playback);
    this.#offerEnlarging();
  }

  /** @param {number} nowMs */
  draw(nowMs) {
    new Stage(this.canvas, this.recording, this.view, this.viewport.bounds).draw(nowMs);
  }

  /** @param {number} nowMs */
  listEvents(nowMs) {
    const recent = this.view.events.filter(({ ms }) => nowMs - RECENT_EVENT_MS < ms && ms <= nowMs);
    const items = recent.slice(-RECENT_EVENTS_MAX).map((event) => {
      const item = listItem(`${formatTime(event.ms)} · ${describeEvent(event)}`);
      item.dataset.event = event.type;
      return item;
    });
    this.eventList.replaceChildren(...items);
    this.eventList.scrollTop = this.eventList.scrollHeight;
  }

  #offerEnlarging() {
    const button = select(".enlarge", HTMLButtonElement, this.element);
    button.addEventListener("click", () => {
      button.ariaPressed = String(this.element.classList.toggle("enlarged"));
      this.element.scrollIntoView({ block: "nearest" });
    });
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
