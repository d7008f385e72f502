// One turn: its message, its error, what it changed and the programs that it left waiting.

import { call } from "./api.js";
import { h } from "./dom.js";
import { count, duration, moment } from "./format.js";
import { code, load, more, places, section } from "./parts.js";
import { paused } from "./waiting.js";

export const SIGNS = { added: "+", changed: "~", removed: "−" };

export function overview(names, turn) {
  // Apart, so that the error still shows if the state cannot be read.
  const effects = h("div");
  load(effects, async () => {
    const { changes, waiting } = await call("turn", { names, turn: turn.number });
    return [
      waiting.length > 0 && section("Paused programs", waiting.map(paused)),
      section("What it changed", changed(changes, turn)),
    ];
  });
  return [turn.time != null && summary(turn), effects];
}

function summary(turn) {
  const fact = (title, value) => h("div", null, h("dt", null, title), h("dd", null, value));
  return [
    h(
      "dl.facts",
      null,
      fact("Turn", turn.number),
      fact("Outcome", turn.error == null ? "Committed" : h("span.error", null, "Failed")),
      fact("Fuel", count(turn.fuel)),
      fact("Took", duration(turn.seconds)),
      fact("At", moment(turn.time)),
    ),
    section(`Message: ${turn.performative ?? "from the host"}`, code(turn.content || " ")),
    turn.error != null && section("Error", h("pre.failure", null, turn.error)),
    turn.traceback && section("Traceback", places(turn.traceback)),
  ];
}

function changed(changes, turn) {
  const note = (text) => h("p.note", null, text);
  if (!changes) return note("No earlier state is kept to compare this one with. See Bindings for what it holds.");
  if (!changes.names.length) return note(turn.error == null ? "No binding changed." : "Nothing: a turn that fails leaves no trace.");
  return [h("dl.values", null, changes.names.map(change)), more(changes.more)];
}

function change({ name, kind, before, after }) {
  const isInside = kind === "changed" && before === after;
  return [
    h("dt", null, h(`span.mark.${kind}`, { title: kind }, SIGNS[kind], name)),
    h(
      "dd",
      null,
      kind !== "added" && !isInside && h("del", null, before),
      kind !== "removed" && h("ins", null, after),
      isInside && h("p.note", null, "Something that it holds has changed."),
    ),
  ];
}
