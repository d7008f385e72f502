// The agents, and a page of their conversations.

import { call } from "./api.js";
import { arrowKeys, h } from "./dom.js";
import { ago, bytes, count } from "./format.js";
import { badge, empty, load, more, searchBox } from "./parts.js";
import { link, remember } from "./routes.js";

const ORDERS = { activity: "Last active", size: "Size", failures: "Failures" };

export function conversations(given, about) {
  const settings = { order: "activity", page: 0, ...given };
  const [agents, list] = [h("nav.agents", { "aria-label": "Agents" }), h("div.card")];
  const search = searchBox("Search agents, partners and ids", settings.search, (text) => change({ search: text }));
  const orders = Object.entries(ORDERS).map(([order, title]) =>
    h("button", { type: "button", value: order, click: () => change({ order }) }, title),
  );

  function change(changes) {
    remember("conversations", Object.assign(settings, { page: null }, changes));
    return showList();
  }

  function showList() {
    for (const button of orders) button.ariaPressed = button.value === settings.order;
    return load(list, async () => {
      const page = await call("conversations", settings);
      return page.rows.length ? [!page.exact && approximate(), table(page.rows, about), pager(page)] : nothing();
    });
  }

  function approximate() {
    async function sort() {
      await change({ exactly: 1 });
      list.querySelector("a")?.focus();
    }
    const note = "Many are close in size, so this order is approximate.";
    return h("header.pager", null, h("span", null, note), h("button", { type: "button", click: sort }, "Read all and sort exactly"));
  }

  function nothing() {
    if (!(settings.search || settings.agent || settings.page)) {
      return empty("No conversations yet", "One opens when a partner first writes to an agent. Send a message, then refresh.");
    }
    const all = h("a.button", { href: link("conversations", { order: settings.order }) }, "Show all");
    return empty("No conversation matches", "Search looks for the text in the names of agents, partners and conversation-ids.", all);
  }

  function pager(page) {
    async function turnTo(step) {
      await change({ page: (settings.page ?? 0) + step });
      list.querySelector("a")?.focus();
    }
    const button = (title, step, disabled) => h("button", { type: "button", disabled, click: () => turnTo(step) }, title);
    const range = `${count(page.first)} to ${count(page.first + page.rows.length - 1)}`;
    return h("footer.pager", null, h("span", null, range), button("Previous", -1, !settings.page), button("Next", 1, !page.more));
  }

  function showAgents() {
    const choose = (agent) => (event) => {
      for (const button of agents.querySelectorAll("button")) button.ariaPressed = button === event.currentTarget;
      change({ agent });
    };
    const item = (agent, title, number) =>
      h(
        "button",
        { type: "button", "aria-pressed": String(agent === (settings.agent ?? null)), click: choose(agent) },
        h("span.name", null, title),
        h("span.count", null, number == null ? "" : count(number)),
      );
    load(agents, async () => {
      const found = await call("agents").catch(() => null);
      if (!found) return null; // the list beside it says what is wrong
      const total = found.more ? null : found.agents.reduce((sum, each) => sum + each.conversations, 0);
      const items = found.agents.map((each) => item(each.name, each.name, each.conversations));
      return [h("h3", null, "Agents"), item(null, "All agents", total), items, more(found.more, "Search for them.")];
    });
  }

  const refresh = () => showList().then(showAgents);
  refresh();
  const tools = h(
    "div.tools",
    null,
    search,
    h("div.choice", { role: "group", "aria-label": "Sort by" }, orders),
    h("button", { type: "button", click: refresh }, "Refresh"),
  );
  return h("div.listing", null, arrowKeys(agents, "button"), h("div", null, h("h1", null, "Conversations"), tools, list));
}

function table(rows, about) {
  const largest = Math.max(...rows.map((each) => each.size));
  const heading = (title, kind = "") => h(`th${kind}`, { scope: "col" }, title);
  const numbers = [about.stored ? "On disk" : "In memory", "Turns", "Failures", "Last active"];
  const head = h("tr", null, heading("Partner"), heading("Agent"), numbers.map((title) => heading(title, ".number")));
  return arrowKeys(h("table.rows", null, h("thead", null, head), h("tbody", null, rows.map((each) => row(each, largest)))), "a");
}

function row({ names, size, turns, failures, activity }, largest) {
  const [agent, partner, id] = names;
  return h(
    "tr",
    null,
    h("td.name", null, h("a", { href: link("conversation", { names }) }, partner), id != null && h("span.id", null, `#${id}`)),
    h("td.name", null, agent),
    h("td.number", null, bytes(size), h("progress", { max: largest, value: size, "aria-hidden": "true" })),
    h("td.number", { "data-unit": turns === 1 ? "turn" : "turns" }, count(turns)),
    h("td.number", { "data-unit": "failed" }, failures ? badge(count(failures), "bad") : h("span.faint", null, "0")),
    h("td.number.faint", null, ago(activity)),
  );
}
