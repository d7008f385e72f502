// Builds elements. A string only ever becomes a text node or an attribute's value, and is never parsed.

const UNSEEN = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

// Control characters are spelt out, so that a partner cannot hide or reorder what is shown.
const visible = (text) => text.replace(UNSEEN, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`);

export function fill(element, ...children) {
  const present = children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : visible(String(child)))));
  return element;
}

function build(element, classes, attributes, children) {
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

// The selector is a tag and its classes, such as "span.badge". A function among the attributes is a listener.
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, attributes, children);
}

export function svg(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

// Has the arrow keys, Home and End move among the container's items.
export function arrowKeys(container, selector, [back, forward] = ["ArrowUp", "ArrowDown"], reach = () => {}) {
  container.addEventListener("keydown", (event) => {
    const items = [...container.querySelectorAll(selector)];
    const at = items.indexOf(event.target);
    const next = items[{ [back]: at - 1, [forward]: at + 1, Home: 0, End: items.length - 1 }[event.key]];
    if (at < 0 || !next || event.altKey) return;
    event.preventDefault();
    next.focus();
    reach(next);
  });
  return container;
}
