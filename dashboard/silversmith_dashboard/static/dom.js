// Small builders of DOM nodes. Strings become text nodes, so a user's text is never markup.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export function add(parent, tag, properties) {
  return parent.appendChild(element(tag, properties));
}

export function box(className, ...children) {
  return element("div", { className }, ...children);
}

export function button(content, label, onclick) {
  const node = element("button", { type: "button", title: label, onclick }, content);
  if (typeof content !== "string") node.ariaLabel = label;
  return node;
}

export function menu(label, choices, choose) {
  const options = choices.map(([value, text]) => element("option", { value }, text));
  const node = element("select", { ariaLabel: label, title: label }, ...options);
  node.onchange = () => choose(node.value);
  return node;
}

export function slider(label, properties, slide) {
  const node = element("input", { type: "range", ariaLabel: label, min: 0, ...properties });
  node.oninput = () => slide(node.valueAsNumber);
  return node;
}

export function numberField(label, properties, enter) {
  const node = element("input", { type: "number", ariaLabel: label, step: "any", ...properties });
  node.onchange = () => Number.isFinite(node.valueAsNumber) && enter(node.valueAsNumber);
  return node;
}

export function labelled(text, ...controls) {
  return element("label", {}, element("span", {}, text), ...controls);
}

export function icon(outline) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", outline);
  return svg;
}

export function swatch(color) {
  const node = element("span", { className: "swatch" });
  node.style.background = color;
  return node;
}

/** Whether keys pressed in this node are text, and so no shortcuts. */
export function takesText(node) {
  const fields = "textarea, input:not([type=range], [type=checkbox], [type=color])";
  return node.isContentEditable || node.matches(fields);
}

export function focusedElement() {
  let node = document.activeElement;
  while (node.shadowRoot?.activeElement) node = node.shadowRoot.activeElement;
  return node;
}
