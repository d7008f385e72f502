// Starts the page, and shows the view that the address names.

import { call } from "./api.js";
import { approvals } from "./approvals.js";
import { conversation } from "./conversation.js";
import { conversations } from "./conversations.js";
import { fill, h } from "./dom.js";
import { messages } from "./messages.js";
import { badge, load } from "./parts.js";
import { current } from "./routes.js";

const VIEWS = new Map(Object.entries({ approvals, conversation, conversations, messages }));
const main = document.querySelector("main");
let about;

function show() {
  const [name, settings] = current();
  const section = VIEWS.has(name) && name !== "conversation" ? name : "conversations";
  for (const tab of document.querySelectorAll(".bar nav a")) tab.ariaCurrent = tab.hash === `#${section}` ? "page" : null;
  return load(main, async () => {
    about ??= await call("about");
    const mode = about.live ? badge("Live", "good") : badge("Read only");
    fill(document.querySelector("#source"), h("span.name", null, about.title), mode);
    return (VIEWS.get(name) ?? conversations)(settings, about);
  });
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  fill(document.querySelector("#theme"), theme === "dark" ? "Light theme" : "Dark theme");
}

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const followChoice = () => setTheme(localStorage.getItem("theme") ?? (systemIsDark.matches ? "dark" : "light"));
systemIsDark.addEventListener("change", followChoice);
document.querySelector("#theme").addEventListener("click", () => {
  localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  followChoice();
});

addEventListener("keydown", (event) => {
  const box = main.querySelector("input[type=search]");
  if (event.key !== "/" || !box || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  box.focus();
});
addEventListener("hashchange", async () => {
  await show();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});
followChoice();
show();
