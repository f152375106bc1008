// The view and its filters live in the fragment, so that any of them can be bookmarked.

export function currentRoute() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { name: name || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

export function href(name, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return `#/${name}${query && "?"}${query}`;
}

export function hrefWith(changes) {
  const { name, params } = currentRoute();
  return href(name, { ...params, ...changes });
}

export const setParams = (changes) => location.replace(hrefWith(changes));

// Asks for the view to be loaded again now.
export const refresh = () => dispatchEvent(new Event("refresh"));
