// What several views show: empty and error states, and a part that loads.

import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { link } from "./routes.js";

export const code = (text) => h("pre", null, text);
// Its lines do not wrap, so that each caret stays under its place.
export const places = (text) => h("pre.places", null, text);
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, null, text);
export const section = (title, ...children) => h("section", null, h("h3", null, title), children);
export const more = (number, advice = "") => number > 0 && h("p.note", null, `And ${count(number)} more. ${advice}`);

export function empty(title, advice, action) {
  return h("div.state", null, h("h2", null, title), h("p", null, advice), action);
}

const TROUBLES = {
  0: ["The console is not answering", "If its command has stopped, start it again and open the address that it prints."],
  401: ["This address has lapsed", "Open the whole address that the command printed. Its token changes at each start."],
  404: ["It is not here", "It may have been closed, erased or replaced by newer turns. Look for it in the list."],
  503: ["It could not be read", "Check that the store is reachable. A damaged conversation can be closed or reset."],
};

export function trouble(failure, retry) {
  const [title, advice] = TROUBLES[failure.status] ?? ["Something went wrong", "Go back to the list, or try again."];
  return h(
    "div.state.trouble",
    { role: "alert" },
    h("h2", null, title),
    failure.status !== 401 && failure.message && h("p.cause", null, failure.message),
    h("p", null, advice),
    h("button", { type: "button", click: retry }, "Try again"),
    failure.status === 404 && h("a.button", { href: link("conversations") }, "Go to the list"),
  );
}

const latest = new WeakMap();

// Fills the element with what `make` gives, unless a later load has begun. `make` can ask whether one has.
export async function load(element, make) {
  const attempt = {};
  const isLatest = () => latest.get(element) === attempt;
  latest.set(element, attempt);
  element.setAttribute("aria-busy", "true");
  const content = await make(isLatest).catch((failure) => trouble(failure, () => load(element, make)));
  if (!isLatest()) return;
  fill(element, content).removeAttribute("aria-busy");
}

export function searchBox(label, value, search) {
  let timer;
  const input = (event) => {
    clearTimeout(timer);
    timer = setTimeout(() => event.target.isConnected && search(event.target.value), 150);
  };
  return h("input", { type: "search", placeholder: label, "aria-label": label, "aria-keyshortcuts": "/", value, input });
}
