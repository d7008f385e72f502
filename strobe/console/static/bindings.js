// The names that a turn left bound, other than the standard ones.

import { call } from "./api.js";
import { h } from "./dom.js";
import { empty, load, more, searchBox } from "./parts.js";

export function bindings(names, turn) {
  const list = h("div");

  function show(search) {
    load(list, async () => {
      const found = await call("bindings", { names, turn: turn.number, search });
      if (!found.bindings.length) {
        return search
          ? empty("No name matches", "Clear the filter to see them all.")
          : empty("Only the standard names are bound", "Choose a later turn to see what the conversation has defined.");
      }
      const rows = found.bindings.map(({ name, value }) => [h("dt", null, name), h("dd", null, value)]);
      return [h("dl.values", null, rows), more(found.more, "Filter by name to see them.")];
    });
  }

  show("");
  return [h("div.tools", null, searchBox(`Filter the names after turn ${turn.number}`, "", show)), list];
}
