// A slow and uneven network, on which the races of a page come out. It loses nothing.

/* global LONGEST_MS */

const someTime = () =>
  new Promise((resume) => setTimeout(resume, Math.max(0, 2 * Math.random() - 1) * LONGEST_MS));

/** Messages are late by different amounts, and yet keep their order. */
function inOrder(deliver) {
  let last = null;
  return (message) => {
    last = Promise.all([last, someTime()])
      .then(() => new Promise((resume) => setTimeout(resume)))
      .then(() => deliver(message))
      .catch(reportError);
  };
}

globalThis.WebSocket = class extends WebSocket {
  send = inOrder((message) => this.readyState === this.OPEN && super.send(message));

  set onmessage(handler) {
    super.onmessage = handler && inOrder(handler);
  }
};

const { fetch: promptly } = globalThis;
globalThis.fetch = (...request) =>
  someTime()
    .then(() => promptly(...request))
    .finally(someTime);

document.addEventListener("DOMContentLoaded", () => {
  const { importShim: load } = globalThis;
  if (load) globalThis.importShim = Object.assign((url) => someTime().then(() => load(url)), load);
});
