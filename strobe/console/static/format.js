// Numbers and times as people read them.

import { h } from "./dom.js";

export const count = (number) => number.toLocaleString("en");
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
export const clock = (seconds) => new Date(1000 * seconds).toLocaleTimeString("en-GB");
export const moment = (seconds) =>
  new Date(1000 * seconds).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" });

export function bytes(size) {
  const power = Math.min(3, Math.floor(Math.log10(size || 1) / 3));
  return power ? `${(size / 1000 ** power).toFixed(1)} ${" kMG"[power]}B` : `${size} B`;
}

export function duration(seconds) {
  return seconds < 1 ? `${(1000 * seconds).toFixed(seconds < 0.01 ? 2 : 0)} ms` : `${seconds.toFixed(1)} s`;
}

const UNITS = Object.entries({ day: 86400, hour: 3600, minute: 60 });

export function ago(seconds) {
  if (!seconds) return "–";
  const passed = Date.now() / 1000 - seconds;
  const [unit, length] = UNITS.find(([, each]) => Math.abs(passed) >= each) ?? [];
  const text = unit ? new Intl.RelativeTimeFormat("en").format(-Math.trunc(passed / length), unit) : "just now";
  return h("time", { title: moment(seconds) }, text);
}
