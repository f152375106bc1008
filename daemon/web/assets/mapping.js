// The mapping editor: each database and table with its effective target.

import { call } from "./api.js";
import { h } from "./dom.js";
import { draft, isMappable, spell } from "./mapping-draft.js";
import { editEntry } from "./mapping-edit.js";
import { review } from "./mapping-review.js";
import { toggle, treeRows } from "./mapping-tree.js";
import { refresh } from "./route.js";
import { advice, badge, button, empty, filter, heading, notice, searchBox } from "./widgets.js";

const ELEMENTS_A_CALL = 1000;

const SHOWN = [
  ["", "Databases and tables"],
  ["lines", "Lines of the file"],
];

const thenRefresh = (act) => () => {
  act();
  refresh();
};

function label({ element, database, name, open }) {
  if (name) return h("span.leaf", name);
  if (open === undefined) return h("strong", element);
  const attributes = { kind: "slight.branch", "aria-expanded": String(open) };
  return button(database, thenRefresh(() => toggle(database)), attributes);
}

function origin(entry, collides) {
  if (collides) return badge("bad", "collides");
  if (draft.changes.has(entry.element)) return badge("warn", "unsaved");
  if (entry.override) return badge(entry.skipped ? "idle" : "good", `line ${entry.line}`);
  return h("span.quiet.small", entry.decided_by ? `from ${entry.decided_by}` : "default");
}

const target = (entry) => [
  h(entry.override ? "span" : "span.quiet", entry.target),
  entry.stays_at && h("p.quiet.small", `stays at ${entry.stays_at}`),
  entry.notes && h("p.quiet.small", entry.notes),
];

const pageButtons = ({ more, inside, previous, next }) =>
  h(
    inside ? "span.leaf" : "span",
    previous && button(`Previous ${more}`, thenRefresh(previous), { kind: "slight" }),
    next && button(`Next ${more}`, thenRefresh(next), { kind: "slight" }),
  );

function treeRow(row, { entries, colliding, file }) {
  if (row.more) return h("tr", h("td", { colspan: 4 }, pageButtons(row)));
  const entry = entries.get(row.element);
  const edit = () => editEntry(entry, file.version);
  return h(
    "tr",
    { "data-key": row.element },
    h("td.name", label(row)),
    h("td.name", entry ? target(entry) : h("span.quiet", row.target)),
    h("td", entry && origin(entry, colliding.has(row.element))),
    h(
      "td.number",
      entry && button("Edit", edit, { kind: "slight", "aria-label": `Edit ${row.element}` }),
    ),
  );
}

const tree = (data) =>
  h(
    "table.tree",
    h(
      "thead",
      h(
        "tr",
        ["Element", "Target", "Decided by"].map((title) => h("th", title)),
        h("th", h("span.unseen", "Action")),
      ),
    ),
    h("tbody", data.rows.map((row) => treeRow(row, data))),
  );

export function mappingView(params) {
  const cursors = [];

  async function load() {
    const rows = await treeRows(params, cursors);
    const elements = rows
      .filter((row) => row.element && isMappable(row.element))
      .slice(0, ELEMENTS_A_CALL)
      .map((row) => spell(row.element));
    const file = await call("mapping_resolve", { elements });
    const check = await draft.check(file.version, elements);
    const targets = check.targets ?? file.targets ?? [];
    const entries = new Map(targets.map((entry) => [entry.element, entry]));
    const findings = [...check.errors, ...check.warnings];
    const colliding = new Set(findings.flatMap((finding) => finding.elements ?? []));
    return { rows, file, check, entries, colliding };
  }

  const render = (data) => [
    heading("Mapping", h("code.quiet.wide", data.file.path)),
    data.file.file_changed &&
      notice(
        "warn",
        "The file was edited after it was loaded",
        advice("Run `hoistctl reload` to put it in force. Until then, saving here is refused."),
      ),
    h(
      "div.columns.editor",
      h(
        "section.card",
        h(
          "div.row",
          searchBox("Search tables", params.search),
          filter("Show", "show", params.show, SHOWN),
        ),
        data.rows.length ? tree(data) : empty("Nothing matches"),
      ),
      review(data.check, data.file.version),
    ),
  ];

  return { title: "Mapping", enter: () => draft.forgetCheck(), load, render };
}
