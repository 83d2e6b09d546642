// Reports when the image is visible and the reader at work, so that the server can time a trial.
//
// Each event carries its age and not a time of day, since the browser's clock may be wrong. Events
// are kept until the server has them, so that an outage loses none.

const INPUT_EVERY_MS = 1000;
const SEND_EVERY_MS = 2000;
// A request that outlives its page may hold only 64 KB.
const MOST_AT_ONCE = 500;
// A longer absence is more likely a clock that was set.
const LONGEST_AWAY_MS = 86_400_000;

export const ageOf = (stamp) => (performance.now() - stamp) / 1000;
const aged = ({ at, ...event }) => ({ ...event, age: ageOf(at) });

export class Activity {
  #page = crypto.getRandomValues(new Uint32Array(2)).join("x");
  #count = 0;
  #unsent = [];
  #showing = false;

  /** `send(events)` delivers them, or rejects. Under `key` they outlast a reload of the tab. */
  constructor(send, key) {
    Object.assign(this, { send, key });
    const { events, left } = JSON.parse(sessionStorage.getItem(key)) ?? {};
    const away = Date.now() - left;
    if (away >= 0 && away < LONGEST_AWAY_MS) {
      this.#unsent = events.map(({ age, ...event }) => ({
        ...event,
        at: performance.now() - away - 1000 * age,
      }));
    }
  }

  /** Follow an editor from the moment that it has drawn the image. */
  watch(editor, heartbeatSeconds) {
    const look = () => this.#show(!document.hidden);
    const drawn = () => {
      document.addEventListener("visibilitychange", look);
      look();
    };
    addEventListener("pagehide", () => this.#leave());
    editor.addEventListener("drawn", drawn, { once: true });
    editor.addEventListener("waiting", ({ detail }) => this.#note(detail ? "waiting" : "ready"));
    editor.addEventListener("pointerdown", (event) => this.#press(event), { capture: true });

    let lastInput = -Infinity;
    const input = () => {
      if (!this.#showing || performance.now() - lastInput < INPUT_EVERY_MS) return;
      lastInput = performance.now();
      this.#note("input");
    };
    for (const type of ["pointermove", "pointerdown", "wheel", "keydown"]) {
      addEventListener(type, input, { passive: true, capture: true });
    }
    setInterval(() => this.#showing && this.#note("heartbeat"), heartbeatSeconds * 1000);
    this.#keepSending();
  }

  /** Resolves once the server has every event so far. */
  async flush() {
    while (this.#unsent.length) {
      const batch = this.#unsent.slice(0, MOST_AT_ONCE);
      await this.send(batch.map(aged));
      this.#unsent = this.#unsent.filter((event) => !batch.includes(event));
    }
  }

  async #keepSending() {
    await this.#tryFlush();
    setTimeout(() => this.#keepSending(), SEND_EVERY_MS);
  }

  /** What fails now goes with the next attempt. */
  #tryFlush() {
    return this.flush().catch(() => {});
  }

  #show(showing) {
    if (showing === this.#showing) return;
    this.#showing = showing;
    this.#note(showing ? "visible" : "hidden");
    this.#tryFlush();
  }

  #leave() {
    this.#show(false);
    const kept = { events: this.#unsent.map(aged), left: Date.now() };
    sessionStorage.setItem(this.key, JSON.stringify(kept));
  }

  #press({ button, target }) {
    if (button === 0 && target.matches("slice-pane canvas")) this.#note("click");
  }

  #note(kind) {
    this.#unsent.push({ kind, page: this.#page, number: this.#count++, at: performance.now() });
  }
}
