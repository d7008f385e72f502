// The calls that wait for approval, in all conversations.

import { call } from "./api.js";
import { h } from "./dom.js";
import { empty, more } from "./parts.js";
import { link } from "./routes.js";
import { awaited } from "./waiting.js";

export async function approvals() {
  const found = await call("approvals");
  const advice = "The console only reads. To decide one, reply to its proposal from your application or as the partner.";
  const none = empty("Nothing waits for approval", "A call of a tool that is wrapped in needs_approval shows here until it is decided.");
  const content = found.approvals.length ? [h("p.note", null, advice), found.approvals.map(card), more(found.more)] : h("div.card", null, none);
  return h("div.narrow", null, h("h1", null, "Approvals"), content);
}

function card(approval) {
  const [agent, partner, id] = approval.names;
  const title = h("a", { href: link("conversation", { names: approval.names }) }, `${partner} with ${agent}`);
  return h("article.card.padded", null, h("h2", null, title, id != null && h("span.id", null, `#${id}`)), awaited(approval));
}
