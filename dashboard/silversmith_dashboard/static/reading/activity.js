// Reports when the image is visible and the reader at work, so that the server can time a trial.
//
// Each event carries its age and not a time of day, since the browser's clock may be wrong. Events
// are kept until the server has them, so that an outage loses none.

const INPUT_EVERY_MS = 1000;
const SEND_EVERY_MS = 2000;
// A request that outlives its page may hold only 64 KB.
const MOST_AT_ONCE = 500;

export const ageOf = (stamp) => (performance.now() - stamp) / 1000;

export class Activity {
  #page = crypto.getRandomValues(new Uint32Array(2)).join("x");
  #count = 0;
  #unsent = [];
  #showing = false;

  /** `send(events)` delivers them, or rejects. */
  constructor(send) {
    this.send = send;
  }

  /** Follow an editor from the moment that it has drawn the image. */
  watch(editor, heartbeatSeconds) {
    const look = () => this.#show(!document.hidden);
    const drawn = () => {
      document.addEventListener("visibilitychange", look);
      addEventListener("pagehide", () => this.#show(false));
      look();
    };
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
      const page = this.#page;
      await this.send(batch.map(({ at, ...event }) => ({ ...event, page, age: ageOf(at) })));
      this.#unsent = this.#unsent.filter(({ number }) => number > batch.at(-1).number);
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

  #press({ button, target }) {
    if (button === 0 && target instanceof HTMLCanvasElement) this.#note("click");
  }

  #note(kind) {
    this.#unsent.push({ kind, number: this.#count++, at: performance.now() });
  }
}
