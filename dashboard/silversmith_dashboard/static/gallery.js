// Draws components/gallery.py. Everything is set as text, never as markup.

import { add, box } from "silversmith/dom.js";

export function render({ model }) {
  const gallery = box("gallery");

  function drawCard({ pictures, legend, title, text, color }, card) {
    const { actions, selectable, version } = model.content;
    const article = add(gallery, "article");
    if (color) article.style.borderLeft = `3px solid ${color}`;
    const head = add(article, "header");
    add(head, "strong", { textContent: title });
    for (const action of actions) {
      const button = add(head, "button", { textContent: action, ariaLabel: `${action}: ${title}` });
      button.onclick = () => model.send_msg({ version, card, action });
    }
    const row = add(article, selectable ? "button" : "div", { className: "pictures" });
    if (selectable) {
      row.ariaLabel = `Show: ${title || pictures[0].caption}`;
      row.onclick = () => model.send_msg({ version, card });
    }
    for (const { png, caption } of pictures) {
      const figure = add(row, "figure");
      add(figure, "img", { src: `data:image/png;base64,${png}`, alt: `${title} ${caption}` });
      add(figure, "figcaption", { textContent: caption });
    }
    const note = add(article, "p", { textContent: text });
    for (const [name, ink] of legend) {
      add(note, "span", { textContent: name }).style.borderColor = ink;
    }
  }

  function draw() {
    const { cards, empty, side } = model.content;
    gallery.style.setProperty("--side", `${side}px`);
    gallery.replaceChildren();
    cards.forEach(drawCard);
    if (cards.length === 0) add(gallery, "p", { textContent: empty });
  }

  model.on("content", draw);
  draw();
  return gallery;
}
