// The view and its settings live in the address's fragment, so that Back, reloading and bookmarks work.
// Values are JSON, which can spell any name.

export function link(view, settings = {}) {
  const given = Object.entries(settings).filter(([, value]) => value != null && value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, JSON.stringify(value)])).toString();
  return `#${view}${query && "?"}${query}`;
}

export function current() {
  const [view, query] = location.hash.slice(1).split("?");
  try {
    const pairs = [...new URLSearchParams(query)].map(([name, value]) => [name, JSON.parse(value)]);
    return [view, Object.fromEntries(pairs)];
  } catch {
    return [view, {}];
  }
}

// Notes a change of settings that the view has already shown.
export function remember(view, settings) {
  history.replaceState(null, "", link(view, settings));
}
