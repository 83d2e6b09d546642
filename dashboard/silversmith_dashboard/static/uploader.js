// Draws components/uploader.py, and sends files as the stream that workspace/uploads.py takes.

import { add, box } from "silversmith/dom.js";

const LARGE_PIECE = 64 * 2 ** 20;
const SMALL_PIECE = 1e6; // passes a proxy that has nginx's default limit
const ATTEMPTS = 6;

function inWords(bytes) {
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(2)} GB`;
}

async function filesUnder(entry) {
  const ask = (start) => new Promise(start);
  if (entry.isFile) return [[entry.fullPath.slice(1), await ask(entry.file.bind(entry))]];
  const reader = entry.createReader();
  const found = [];
  // A folder gives its entries a hundred at a time.
  for (let some; (some = await ask(reader.readEntries.bind(reader))).length;) {
    found.push(...(await Promise.all(some.map(filesUnder))));
  }
  return found.flat();
}

async function dropped({ items }) {
  const each = [...items]
    .filter((item) => item.kind === "file")
    .map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? filesUnder(entry) : [[file.name, file]];
    });
  return (await Promise.all(each)).flat();
}

// Resolves to the finished request, whose status is 0 if there was no answer. Unlike fetch, it
// tells how much has been sent.
function put(url, piece, signal, progressed) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("PUT", url);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => progressed(loaded);
    request.onloadend = () => resolve(request);
    signal.onabort = () => request.abort();
    request.send(piece);
  });
}

async function send(url, files, signal, progressed) {
  const list = new Blob([JSON.stringify(files.map(([path, file]) => [path, file.size])), "\n"]);
  const stream = new Blob([list, ...files.map(([, file]) => file)]);
  let [offset, size, failures] = [0, LARGE_PIECE, 0];
  while (offset < stream.size && !signal.aborted) {
    // The list goes alone, so that a refusal comes before the wait.
    const piece = stream.slice(offset, offset + (offset ? size : Math.min(size, list.size)));
    const report = (sent) => progressed(offset + sent, stream.size);
    const { status, response } = await put(`${url}/${offset}`, piece, signal, report);
    if (status === 200) {
      [offset, failures] = [offset + piece.size, 0];
    } else if (response?.message) {
      throw new Error(response.message);
    } else if (++failures === ATTEMPTS) {
      throw new Error("The upload failed: a file has changed, or the server is out of reach.");
    } else if (!signal.aborted) {
      if (status === 413 || failures > 1) size = SMALL_PIECE;
      await new Promise((resolve) => setTimeout(resolve, 1000 * (failures - 1)));
    }
  }
  if (signal.aborted) await fetch(`${url}/0`, { method: "DELETE" });
}

export function render({ model }) {
  const zone = box("zone");
  const idle = add(zone, "div", { className: "idle" });
  const label = add(idle, "strong");
  const hint = add(idle, "p");
  const buttons = add(idle, "div");
  const busy = add(zone, "div", { className: "busy", hidden: true });
  const status = add(busy, "p", { role: "status" });
  const bar = add(busy, "progress", { ariaLabel: "Upload" });
  const cancel = add(busy, "button", { textContent: "Cancel" });
  const problem = add(zone, "p", { className: "problem", role: "alert" });
  const warn = (event) => event.preventDefault();
  let queue = Promise.resolve();

  async function upload(found) {
    const stop = new AbortController();
    cancel.onclick = () => stop.abort();
    [idle.hidden, busy.hidden, problem.textContent] = [true, false, ""];
    [status.textContent, bar.value] = ["Listing the files", 0];
    addEventListener("beforeunload", warn);
    try {
      const files = await found;
      if (files.length === 0) throw new Error("That holds no files.");
      if (files.length > 1 && !model.multiple) throw new Error("Add one file only.");
      const subject = files.length > 1 ? `${files.length} files` : files[0][0];
      await send(model.url, files, stop.signal, (sent, total) => {
        status.textContent = `${subject}: ${inWords(sent)} of ${inWords(total)}`;
        bar.value = sent / total;
      });
    } catch (error) {
      problem.textContent = error.message;
    }
    removeEventListener("beforeunload", warn);
    [idle.hidden, busy.hidden] = [false, true];
  }

  function enqueue(found) {
    queue = queue.then(() => upload(found));
  }

  function chooser(textContent, properties) {
    const input = add(zone, "input", { type: "file", hidden: true, ...properties });
    input.onchange = () => {
      enqueue([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
      input.value = "";
    };
    add(buttons, "button", { textContent }).onclick = () => input.click();
  }

  const { multiple, accept } = model;
  chooser(multiple ? "Choose files" : "Choose a file", { name: "files", multiple, accept });
  if (multiple) chooser("Choose a folder", { name: "folder", webkitdirectory: true });

  const target = model.whole_page ? document.body : zone;
  target.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  };
  target.ondragleave = () => zone.classList.remove("over");
  target.ondrop = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.remove("over");
    enqueue(dropped(event.dataTransfer));
  };

  const write = () => ([label.textContent, hint.textContent] = [model.label, model.hint]);
  model.on("label", write);
  model.on("hint", write);
  write();
  return zone;
}
