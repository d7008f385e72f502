// Draws messages as a sequence diagram, oldest at the top.

import { arrowKeys, h, svg } from "./dom.js";
import { clock, shorten } from "./format.js";

const [GUTTER, ROW, CHARACTER] = [90, 40, 7.3];
const TONES = new Map([
  ...["failure", "refuse", "not-understood", "reject-proposal"].map((each) => [each, ".bad"]),
  ["propose", ".warn"],
]);

export function diagram(messages, room, choose) {
  const names = [...new Set(messages.flatMap((each) => [each.sender, each.receiver]))];
  const column = Math.max(150, Math.min(420, (room - GUTTER) / names.length));
  const x = (name) => GUTTER + column * (names.indexOf(name) + 0.5);
  const [width, height] = [GUTTER + column * names.length, ROW * messages.length + 16];
  const heads = names.map((name) => [
    svg("rect", { x: x(name) - 66, y: 10, width: 132, height: 30, rx: 8 }),
    svg("text", { x: x(name), y: 30 }, svg("title", null, name), shorten(name, 15)),
  ]);
  const lifelines = names.map((name) => svg("line.lifeline", { x1: x(name), x2: x(name), y2: height }));
  const arrows = messages.map((each, row) => arrow(each, x(each.sender), x(each.receiver), ROW * row, width, column, choose));
  // One stop for Tab, and the arrow keys reach the others.
  arrows.at(-1).tabIndex = 0;
  const body = svg("svg", { width, height, role: "list", "aria-label": "Messages" }, lifelines, arrows);
  return h("div", null, svg("svg.heads", { width, height: 50, "aria-hidden": "true" }, heads), arrowKeys(body, ".arrow"));
}

function arrow(message, from, to, top, width, column, choose) {
  const { number, sender, receiver, performative, content } = message;
  const [y, back] = [top + 28, to > from ? -8 : 8];
  const line = from === to ? `M${from} ${y - 10}h24v10H${to}` : `M${from} ${y}H${to}`;
  const [left, space] = from === to ? [from + 32, column / 2 - 32] : [Math.min(from, to) + 12, Math.abs(to - from) - 24];
  const characters = Math.floor(space / CHARACTER) - performative.length - 1;
  const label = `${sender} to ${receiver}: ${performative} ${shorten(content, 80)}`;
  const attributes = { role: "listitem", tabindex: -1, "aria-label": label, "data-number": number, focus: () => choose(message) };
  return svg(
    `g.arrow${TONES.get(performative) ?? ""}`,
    attributes,
    svg("rect", { y: top, width, height: ROW }),
    svg("text.time", { x: 16, y: y - 3 }, clock(message.time)),
    svg("path", { d: `${line}m${back} -4L${to} ${y}l${back} 4` }),
    svg("text", { x: left, y: y - 8 }, svg("tspan", null, performative), " ", characters > 1 && shorten(content.replace(/\s+/g, " "), characters)),
  );
}
