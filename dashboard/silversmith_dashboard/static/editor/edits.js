// Sends edits to the server, which owns the masks: in order, and each exactly once.
//
// Edits that are not yet confirmed are kept in the tab's storage, and sent again after a reload.

import { RETRY_MS, UNREACHED } from "../viewer/feed.js";

export class EditQueue {
  offline = false;
  /** Each is {request, resolve, reject}. */
  #waiting = [];
  #drained = Promise.resolve();

  /** `deliver` sends a request, `accept` takes its answer, and `revision()` is the latest seen. */
  constructor(memory, { deliver, revision, accept, changed }) {
    Object.assign(this, { deliver, revision, accept, changed });
    this.key = `silversmith edits ${memory}`;
  }

  /** The number of edits that the server has not yet confirmed as saved. */
  get unsaved() {
    return this.#waiting.length;
  }

  /** Resolves once the edit is saved. If it is refused, so are those queued behind it. */
  send(edit) {
    const before = this.#waiting.at(-1)?.request;
    const revision = before ? before.revision + 1 : this.revision();
    const token = crypto.getRandomValues(new Uint32Array(2)).join("-");
    return this.#queue({ edit, revision, token });
  }

  /** Send what the page before this one could not. */
  resume() {
    const requests = JSON.parse(sessionStorage.getItem(this.key)) ?? [];
    return Promise.all(requests.map((request) => this.#queue(request)));
  }

  /** Resolves once no edit is left to save. */
  settled() {
    return this.#drained;
  }

  #queue(request) {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ request, resolve, reject });
      if (this.#waiting.length === 1) this.#drained = this.#drain();
      this.#keep();
    });
  }

  async #drain() {
    while (this.#waiting.length) {
      try {
        const state = await this.deliver(this.#waiting[0].request);
        this.offline = false;
        this.#waiting.shift().resolve();
        this.accept(state);
      } catch (error) {
        this.offline = UNREACHED.includes(error.status);
        // An undo queued behind a refused stroke would undo something else.
        if (!this.offline) this.#waiting.splice(0).forEach(({ reject }) => reject(error));
      }
      this.#keep();
      if (this.offline) await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }

  #keep() {
    sessionStorage.setItem(this.key, JSON.stringify(this.#waiting.map(({ request }) => request)));
    this.changed();
  }
}
