// A scratch fork of a turn. `forks` keeps each turn's panel while its conversation is on the page.

import { call } from "./api.js";
import { fill, h } from "./dom.js";

export function scratch(names, turn, forks) {
  if (!forks.has(turn.number)) forks.set(turn.number, panel(names, turn.number));
  return forks.get(turn.number);
}

function panel(names, turn) {
  let fork = null;
  const log = h("div.log", { role: "log" });
  const label = "Code in the conversation's language";
  const input = h("textarea", { rows: 3, spellcheck: "false", placeholder: label, "aria-label": label, keydown });
  const run = h("button.primary", { type: "button", click: evaluate }, "Evaluate");
  const again = h("button", { type: "button", click: startAgain }, "Start again");

  function keydown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    evaluate();
  }

  function startAgain() {
    fork = null;
    fill(log);
    input.focus();
  }

  async function evaluate() {
    const source = input.value;
    if (run.disabled || !source.trim()) return;
    run.disabled = again.disabled = true;
    input.value = "";
    const result = await call("evaluate", { names, turn, fork, source }).catch((failure) => {
      input.value ||= source;
      if (failure.status === 404) fork = null;
      const advice = failure.status === 404 ? "The next entry starts a new fork." : "Try again.";
      return { fork, error: `${failure.message || "The console is not answering"}. ${advice}` };
    });
    fork = result.fork;
    const outcome = result.error ? h("pre.failure", null, result.error) : h("pre.value", null, result.value || h("span.faint", null, "no value"));
    log.append(h("div", null, h("pre.source", null, source), result.output && h("pre.output", null, result.output), outcome));
    run.disabled = again.disabled = false;
    input.focus();
  }

  const about = `A copy of the state after turn ${turn}. It has no host functions, and nothing done here reaches the conversation.`;
  const keys = h("span.note", null, "Enter evaluates. Shift+Enter starts a new line.");
  return h("div.scratch", null, h("p.note", null, about), log, input, h("div.tools", null, run, again, keys));
}
