// Carries out the commands of components/shell.py on the frame in templates/page.html.

const NOTICE_MILLISECONDS = 6000;
const RETRY_MILLISECONDS = 1000;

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
  if (kind !== "error") fade();
  // An error stays until the user has moved on.
  else document.querySelector("#page").addEventListener("click", fade, { once: true });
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
  const commands = { notify, ask, remember, go, download };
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
