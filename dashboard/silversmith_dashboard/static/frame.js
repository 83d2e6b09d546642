// The parts of templates/page.html that need no server.

// Loaded now, so that no component has to wait for it while Bokeh is rearranging the page.
import "./dom.js";
import "./in-turn.js";

const YEAR_SECONDS = 365 * 24 * 60 * 60;
const STALLED_MILLISECONDS = 20_000;
const OPENING_KEYS = ["Enter", " ", "ArrowDown", "ArrowUp"];
const NUMBER_CHECKS = { int: Number.isInteger, float: Number.isFinite };

// Panel loads components through a shim that parses and compiles them anew on every visit. Ours
// need none of its import maps, and the browser's own loader keeps them compiled.
globalThis.importShim = Object.assign((url) => import(new URL(url, location).href), {
  addImportMap() {},
});

document.querySelector("#theme").onclick = ({ currentTarget }) => {
  document.cookie = `${currentTarget.dataset.cookie}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
  location.reload();
};

document.querySelector("#dismiss").onclick = () => document.querySelector("#question").close();

// The clipboard's own interface is missing on servers without HTTPS.
addEventListener("click", (event) => {
  const [target] = event.composedPath();
  if (!target.matches?.("[data-copies]")) return;
  getSelection().selectAllChildren(target.previousElementSibling);
  if (document.execCommand("copy")) target.textContent = "Copied";
});

// Before version 0.18, Material's lists open only on a click.
addEventListener("keydown", (event) => {
  const [target] = event.composedPath();
  const closed = target.matches(".MuiSelect-select[aria-expanded=false]");
  if (closed && OPENING_KEYS.includes(event.key)) target.click();
});

// Material's number fields pass their value on some ticks after losing the focus, by when a quick
// click on a button has already acted on the old one.
function commitNumber(event) {
  const [input, ...around] = event.composedPath();
  const isField = ({ el, model }) => model.data?.mode in NUMBER_CHECKS && around.includes(el);
  const field = [...globalThis.Bokeh.index.all_views()].find(isField)?.model.data;
  const value = Number(input.value);
  if (field && input.value.trim() && NUMBER_CHECKS[field.mode](value)) field.value = value;
}

// A move of the focus between two shadow roots cannot be heard from out here.
addEventListener("input", (event) => {
  const [input] = event.composedPath();
  if (input.matches(".MuiInputBase-input")) input.addEventListener("blur", commitNumber);
});

// A proxy that does not pass websockets would leave the page loading for ever, without a word.
setTimeout(() => {
  document.querySelector("#stalled").hidden = document.body.classList.contains("ready");
}, STALLED_MILLISECONDS);

// A page restored by the back button has lost its connection.
addEventListener("pageshow", (event) => event.persisted && location.reload());
