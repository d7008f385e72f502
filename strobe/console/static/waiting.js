// What a paused program waits for, and where.

import { h } from "./dom.js";
import { moment } from "./format.js";
import { code, more, places } from "./parts.js";

export function awaited({ to, calls, more: others, question, until, answered, suspended }) {
  if (suspended) return h("p.lead", null, "It has called suspend, and waits for the host to resume it.");
  if (answered) return h("p.lead", null, "It waited for a reply here, and has had one or been ended since.");
  const lead = `${calls.length ? "Waits for approval" : "Waits for a reply"}${to ? ` from ${to}` : ""}`;
  return [h("p.lead", null, lead, until && `, until ${moment(until)}`), calls.map(code), question && code(question), more(others)];
}

export function paused(program) {
  return h(
    "div.waiting",
    null,
    awaited(program),
    program.place && [h("p.lead", null, "Paused at"), places(program.place)],
    program.program && h("details", { open: !program.place }, h("summary", null, "The message that began it"), code(program.program)),
  );
}
