// Carries out the commands of components/shell.py on the frame in templates/page.html.

import { focusedElement, takesText } from "silversmith/dom.js";

const NOTICE_MILLISECONDS = 6000;
const RETRY_MILLISECONDS = 1000;
const FOCUS_MILLISECONDS = 60_000;
const CONTROL = "input:not([aria-hidden]), textarea:not([aria-hidden]), button, [role=combobox]";

function notify({ text, kind }) {
  const notices = document.querySelector("#notices");
  for (const earlier of notices.querySelectorAll("p")) {
    if (earlier.textContent === text) earlier.parentElement.remove();
  }
  const notice = document.querySelector("#notice").content.firstElementChild.cloneNode(true);
  notice.classList.add(kind);
  notice.role = kind === "error" ? "alert" : "status";
  notice.querySelector("p").textContent = text;
  notice.querySelector("button").onclick = () => notice.remove();
  notices.append(notice);
  const fade = () => setTimeout(() => notice.remove(), NOTICE_MILLISECONDS);
  if (kind !== "error") return void fade();
  // An error stays until the user has moved on, by mouse or by keyboard.
  const page = document.querySelector("#page");
  page.addEventListener("click", fade, { once: true });
  page.addEventListener("keydown", function entered({ key }) {
    if (key !== "Enter") return;
    page.removeEventListener("keydown", entered);
    fade();
  });
}

function ask({ question, verb, text }, model) {
  const dialog = document.querySelector("#question");
  const input = dialog.querySelector("input");
  const button = dialog.querySelector("[value=confirmed]");
  dialog.querySelector("label").textContent = question;
  button.textContent = verb;
  button.classList.toggle("danger", text === null);
  input.hidden = input.disabled = text === null;
  input.value = text ?? "";
  dialog.returnValue = "";
  dialog.onclose = () =>
    model.send_msg({ confirmed: dialog.returnValue === "confirmed", text: input.value });
  dialog.showModal();
  input.select();
}

function leavesOf(view) {
  const { model, child_views: views } = view;
  const isBuiltLayout = !("data" in model) && views && views.length === model.children?.length;
  return isBuiltLayout ? views.flatMap(leavesOf) : [view];
}

// Controls are drawn in any order, so an undrawn one must not be passed over as text is.
function firstControl(layout) {
  for (const { model, shadow_el: root } of leavesOf(layout)) {
    const control = root.querySelector(CONTROL);
    if (control || !("text" in model || root.querySelector("table"))) return control;
  }
  return null;
}

let focusing = new AbortController();

function focus({ tag }) {
  focusing.abort();
  const attempt = (focusing = new AbortController());
  const signal = AbortSignal.any([attempt.signal, AbortSignal.timeout(FOCUS_MILLISECONDS)]);
  for (const input of ["keydown", "pointerdown", "input"]) {
    addEventListener(input, () => attempt.abort(), { signal, capture: true });
  }
  const look = () => {
    if (signal.aborted) return;
    const views = [...globalThis.Bokeh.index.all_views()];
    const layout = views.find(({ model }) => model.tags.includes(tag));
    const control = layout && firstControl(layout);
    if (!control?.isConnected) return void requestAnimationFrame(look);
    if (!takesText(focusedElement())) control.focus({ preventScroll: true });
    attempt.abort();
  };
  look();
}

function remember({ query }) {
  history.replaceState(null, "", `?${new URLSearchParams(query)}`);
}

function go({ url }) {
  location.assign(url);
}

function download({ url }) {
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}

// Everything saved is in the workspace and the URL, so a reload picks up where the page stood.
async function reloadWhenBack(health) {
  await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  document.querySelector("#lost").hidden = false;
  const answer = await fetch(health).catch(() => null);
  if (answer?.ok) location.reload();
  else reloadWhenBack(health);
}

export function render({ model, view }) {
  const commands = { notify, ask, focus, remember, go, download };
  model.on("msg:custom", (message) => commands[message.command](message, model));

  const showBusy = () => document.body.classList.toggle("busy", model.busy);
  model.on("busy", showBusy);
  showBusy();

  // Some browsers close the socket as soon as a link is followed; a reload would undo that.
  let leaving = false;
  addEventListener("beforeunload", () => {
    leaving = true;
  });
  const page = view.model.document;
  page.on_event("connection_lost", () => leaving || reloadWhenBack(model.health));

  const listen = () => {
    model.send_msg("listening");
    document.body.classList.add("ready");
  };
  if (page.is_idle) listen();
  else page.idle.connect(listen);
}
