// One conversation: its timeline, and beside that the chosen turn.

import { call } from "./api.js";
import { bindings } from "./bindings.js";
import { arrowKeys, fill, h } from "./dom.js";
import { ago, count, plural } from "./format.js";
import { badge, load } from "./parts.js";
import { link, remember } from "./routes.js";
import { scratch } from "./scratch.js";
import { overview, SIGNS } from "./turn.js";

const TABS = { turn: ["Turn", overview], bindings: ["Bindings", bindings], scratch: ["Scratch fork", scratch] };

export async function conversation({ names, turn, tab }) {
  const found = await call("conversation", { names });
  const turns = new Map(found.turns.map((each) => [each.number, each]));
  // A state that no listed turn left: the opening, the one before the oldest, or the only one.
  for (const number of [found.first, found.last]) if (!turns.has(number)) turns.set(number, { number });
  const settings = { names, turn: turns.has(turn) ? turn : found.last, tab: Object.hasOwn(TABS, tab) ? tab : "turn" };
  const panel = h("div.panel", { role: "tabpanel" });
  const entries = [...turns.values()].sort((a, b) => b.number - a.number).map((each) => entry(each, found, change));
  const tabs = Object.entries(TABS).map(([name, [title]]) =>
    h("button", { type: "button", role: "tab", value: name, click: () => change({ tab: name }) }, title),
  );
  const forks = new Map();

  function change(changes) {
    remember("conversation", Object.assign(settings, changes));
    show();
  }

  function show() {
    for (const button of [...entries, ...tabs]) {
      const isChosen = [String(settings.turn), settings.tab].includes(button.value);
      button.setAttribute(button.role ? "aria-selected" : "aria-current", isChosen);
      button.tabIndex = isChosen ? 0 : -1;
    }
    load(panel, async () => TABS[settings.tab][1](names, turns.get(settings.turn), forks));
  }

  show();
  // The chosen turn says what is wrong, if anything is.
  call("changes", { names }).then((changes) => entries.forEach((each) => mark(each, changes[each.value])), () => {});
  const timeline = h("nav.timeline", { "aria-label": "Turns" }, entries);
  const tabList = h("div.tabs", { role: "tablist" }, tabs);
  const advice = "No turn is kept yet. A store keeps each new one by default; otherwise give keep_turns=, or strobe serve --keep-turns.";
  return [
    heading(names, found),
    h(
      "div.conversation",
      null,
      h("div", null, arrowKeys(timeline, "button", undefined, (next) => next.click()), !found.turns.length && h("p.note", null, advice)),
      h("div.card.detail", null, arrowKeys(tabList, "button", ["ArrowLeft", "ArrowRight"], (next) => next.click()), panel),
    ),
  ];
}

function heading(names, found) {
  const [agent, partner, id] = names;
  const failed = found.turns.filter((each) => each.error != null).length;
  const proposals = found.questions.filter((each) => each.calls.length).length;
  const questions = found.questions.length - proposals;
  function refresh() {
    remember("conversation", { names });
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  return h(
    "header.title",
    null,
    h("p.crumbs", null, h("a", { href: link("conversations") }, "Conversations"), " / ", h("a", { href: link("conversations", { agent }) }, agent)),
    h("h1", null, partner, id != null && h("span.id", null, `#${id}`)),
    badge(`${plural(found.turns.length, "turn")} kept`),
    failed > 0 && badge(`${count(failed)} failed`, "bad"),
    proposals > 0 && badge(`${plural(proposals, "approval")} pending`, "warn"),
    questions > 0 && badge(plural(questions, "open question"), "warn"),
    h("button", { type: "button", click: refresh }, "Refresh"),
  );
}

function entry(turn, found, change) {
  const attributes = { type: "button", value: turn.number, click: () => change({ turn: turn.number }) };
  if (turn.time == null) {
    const title = turn.number === found.last ? "Present state" : turn.number ? `After turn ${turn.number}` : "Opened";
    return h("button.entry.bare", attributes, h("span.line", null, h("b", null, title)));
  }
  const tone = turn.error != null ? ".failed" : turn.number === found.last && found.questions.length ? ".paused" : "";
  return h(
    `button.entry${tone}`,
    attributes,
    h("span.line", null, h("b", null, `Turn ${turn.number}`), turn.performative ?? "from the host", h("span.cost", null, `${count(turn.fuel)} fuel · `, ago(turn.time))),
    h("code", null, turn.content),
    turn.error != null && h("span.error", null, turn.error),
    h("span.marks"),
  );
}

function mark(button, changes) {
  const marks = button.querySelector(".marks");
  if (!marks || !changes) return;
  fill(marks, changes.names.map(({ name, kind }) => h(`span.mark.${kind}`, null, SIGNS[kind], name)), changes.more > 0 && `and ${count(changes.more)} more`);
}
