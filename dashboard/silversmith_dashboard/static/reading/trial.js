// The page of a trial that is being read: the editor, and the buttons that pause and end it.

import { mount } from "../editor/editor.js";
import { Feed, RETRY_MS, UNREACHED } from "../viewer/feed.js";
import { Activity, ageOf } from "./activity.js";

const SHUT_OUT = [401, 403];

const stage = document.querySelector("#stage");
const problem = document.querySelector("#problem");
const { url, setup, heartbeat } = JSON.parse(stage.dataset.trial);
const trial = new Feed(url);
let ending = false;
let leaving = false;

async function send(events) {
  // The trial may have been paused or submitted in another tab, or the reader's access revoked.
  const goesOn = await trial.ask("events", { events }, { keepalive: true }).catch((error) => {
    if (!SHUT_OUT.includes(error.status)) throw error;
  });
  if (!goesOn && !ending && !leaving) leave();
}

function leave() {
  leaving = true;
  stage.style.visibility = "hidden";
  location.reload();
}

/** The clock stops now, however long the server takes to hear of it. */
async function end(action, request, message) {
  if (ending) return;
  const stamp = performance.now();
  show({ isEnding: true, message });
  await editor.settled();
  for (;;) {
    try {
      await activity.flush();
      await trial.ask(action, { ...request, age: ageOf(stamp) });
      return leave();
    } catch (error) {
      if (SHUT_OUT.includes(error.status)) return leave();
      if (!UNREACHED.includes(error.status))
        return show({ isEnding: false, message: error.message });
      problem.textContent = `${message} The server cannot be reached. Keep this page open.`;
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

function show({ isEnding, message }) {
  ending = isEnding;
  stage.style.visibility = isEnding ? "hidden" : "";
  problem.textContent = message;
  problem.classList.toggle("problem", !isEnding);
}

const editor = mount({ feed: `${url}/editor`, setup });
editor.side.append(document.createElement("slot"));
stage.shadowRoot.append(editor);
const activity = new Activity(send, `silversmith activity ${setup.memory}`);
activity.watch(editor, heartbeat);
editor.addEventListener("drawn", () => document.body.classList.add("ready"), { once: true });
editor.addEventListener("pointerdown", () => ending || (problem.textContent = ""));
addEventListener("beforeunload", (event) => ending && !leaving && event.preventDefault());

document.querySelector("#pause").onclick = () => end("pause", {}, "Pausing…");
for (const button of document.querySelectorAll("[data-asks]")) {
  const dialog = document.getElementById(button.dataset.asks);
  button.onclick = () => dialog.showModal();
  dialog.onsubmit = ({ submitter }) => {
    if (submitter.value) end("submit", { outcome: submitter.value }, "Submitting…");
  };
}
