// A live society's messages, filtered by agent and performative.

import { call } from "./api.js";
import { diagram } from "./diagram.js";
import { fill, h } from "./dom.js";
import { moment, shorten } from "./format.js";
import { code, empty, trouble } from "./parts.js";
import { remember } from "./routes.js";

const MILLISECONDS_BETWEEN_LOOKS = 1000;

export function messages(settings, about) {
  const title = h("h1", null, "Messages");
  if (!about.live) {
    const advice = "A store keeps turns, and not the messages between agents. Run strobe serve with --console to watch them.";
    return [title, h("div.card", null, empty("Messages show only when live", advice))];
  }
  const [board, detail] = [h("div.card.diagram"), h("div.message")];
  const filters = [filter("agent", "agents", "All agents"), filter("performative", "performatives", "All performatives")];
  const pause = h("button", { type: "button", click: () => fill(pause, (isPaused = !isPaused) ? "Resume" : "Pause") }, "Pause");
  let [isPaused, shown, chosen, looks] = [false, null, null, 0];

  function filter(name, source, all) {
    let offered;
    function change() {
      settings[name] = offered[select.selectedIndex];
      remember("messages", settings);
      look();
    }
    function update(found) {
      // A list that is rebuilt closes under the pointer.
      if (select.matches(":focus") && offered) return;
      offered = [...new Set([null, ...found[source], settings[name] ?? null])];
      fill(select, offered.map((each) => h("option", null, each == null ? all : shorten(each, 60))));
      select.selectedIndex = offered.indexOf(settings[name] ?? null);
    }
    const select = h("select", { "aria-label": `Filter by ${name}`, change });
    return { select, update };
  }

  function choose(message) {
    chosen = message.number;
    const cause = message.cause == null ? "" : `, after message ${message.cause}`;
    const heading = `${message.performative} from ${message.sender} to ${message.receiver}`;
    const note = `Message ${message.number}${cause} · ${moment(message.time)}`;
    fill(detail, h("div.card.padded", null, h("h2", null, heading), h("p.note", null, note), message.content && code(message.content)));
  }

  function draw(found) {
    const isAtEnd = board.scrollTop + board.clientHeight >= board.scrollHeight - 8;
    const [top, hadFocus] = [board.scrollTop, board.contains(document.activeElement)];
    const nothing = found.agents.length
      ? empty("No message matches", "Choose another agent or performative.")
      : empty("No messages yet", "Send one to an agent, and it shows here within a second.");
    fill(board, found.messages.length ? diagram(found.messages, board.clientWidth - 20, choose) : nothing);
    board.scrollTop = isAtEnd ? board.scrollHeight : top;
    const arrow = board.querySelector(`[data-number="${chosen}"]`);
    if (!arrow) fill(detail);
    else if (hadFocus) arrow.focus({ preventScroll: true });
  }

  async function look() {
    const attempt = ++looks;
    try {
      const found = await call("messages", settings);
      if (attempt !== looks) return;
      for (const each of filters) each.update(found);
      if (shown !== (shown = JSON.stringify([found.messages, found.agents.length]))) draw(found);
    } catch (failure) {
      if (shown !== (shown = failure.status)) fill(board, trouble(failure, look));
    }
  }

  async function watch() {
    if (!board.isConnected) return;
    if (!isPaused && !(document.hidden && looks)) await look();
    setTimeout(watch, MILLISECONDS_BETWEEN_LOOKS);
  }

  setTimeout(watch);
  return [title, h("div.tools", null, filters.map((each) => each.select), pause), board, detail];
}
