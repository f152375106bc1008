// The parts that views share.

import { h } from "./dom.js";
import { count, fullName, words } from "./format.js";
import { currentRoute, href, hrefWith, setParams } from "./route.js";

const TYPING_PAUSE = 200;

// Each state's tone, in the order of a progress bar.
export const STATES = {
  done: "good",
  adopted: "good",
  running: "busy",
  failed: "bad",
  waiting: "warn",
  too_large: "warn",
  manual: "warn",
  queued: "next",
  assessed: "idle",
  skipped: "idle",
};

export const badge = (tone, text) => h(`span.badge.${tone}`, text);

export const stateBadge = (state) => badge(STATES[state] ?? "idle", words(state));

export const button = (label, onclick, { kind, ...attributes } = {}) =>
  h(kind ? `button.${kind}` : "button", { type: "button", onclick, ...attributes }, label);

export const objectLink = (row) =>
  row.name
    ? h("a", { href: href("table", { object: fullName(row) }) }, fullName(row))
    : h("a", { href: href("tables", { database: row.database }) }, row.database);

export const heading = (title, ...controls) =>
  h("div.row", h("h1", title), h("div.row.end", controls));

export const card = (title, ...content) => h("section.card.stack", h("h2", title), content);

export const empty = (title, text, action) =>
  h("div.empty", h("strong", title), advice(text), action);

export const notice = (tone, title, ...lines) =>
  h(
    `div.notice.${tone}`,
    h("strong", title),
    lines.map((line) => (line && typeof line === "string" ? h("p", line) : line)),
  );

// The daemon's advice, which puts commands in backticks.
export const advice = (text) =>
  text && h("p", text.split("`").map((part, i) => (i % 2 ? h("code", part) : part)));

// `parts` are [tone, amount].
export const meter = (label, parts) =>
  h(
    "div.meter",
    { role: "img", "aria-label": label },
    parts.map(([tone, amount]) => amount > 0 && h(`span.${tone}`, { style: { flex: amount } })),
  );

let typing;

export function searchBox(label, value) {
  const oninput = ({ target }) => {
    clearTimeout(typing);
    const search = () => target.isConnected && setParams({ search: target.value });
    typing = setTimeout(search, TYPING_PAUSE);
  };
  const key = currentRoute().name;
  const names = { placeholder: label, "aria-label": label, "data-key": key };
  return h("input", { type: "search", value, oninput, ...names });
}

// Sets the route's `param`. `choices` are [value, text].
export const filter = (label, param, chosen, choices) =>
  h(
    "select",
    { "aria-label": label, onchange: ({ target }) => setParams({ [param]: target.value }) },
    choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );

function columnHeader({ title, kind, sort, descending, unseen }, order) {
  const selector = kind ? `th.${kind}` : "th";
  if (!sort || !order) return h(selector, unseen ? h("span.unseen", title) : title);
  const active = order.sort === sort;
  const next = { sort, descending: active ? !order.descending : descending };
  const direction = order.descending ? "descending" : "ascending";
  return h(selector, { "aria-sort": active && direction }, h("a", { href: hrefWith(next) }, title));
}

// A column is {title, cell(row), kind: its classes, sort: its key, descending: at first}.
export const grid = (columns, rows, order) =>
  h(
    "table",
    h("thead", h("tr", columns.map((column) => columnHeader(column, order)))),
    h(
      "tbody",
      rows.map((row) =>
        h(
          "tr",
          { "data-key": fullName(row) },
          columns.map(({ kind, cell }) => h(kind ? `td.${kind}` : "td", cell(row))),
        ),
      ),
    ),
  );

// `previous` and `next` are handlers, where there is such a page.
export const pager = ({ skipped, shown, total, previous, next }) =>
  h(
    "div.row.pager",
    h("span.quiet.small", `${count(skipped + 1)}–${count(skipped + shown)} of ${count(total)}`),
    (previous || next) &&
      h(
        "div.row.end",
        button("Previous", previous, { disabled: !previous }),
        button("Next", next, { disabled: !next }),
      ),
  );
