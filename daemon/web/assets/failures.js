// Current errors, grouped by cause.

import { assess, retry } from "./actions.js";
import { call } from "./api.js";
import { h } from "./dom.js";
import { count, plural, words } from "./format.js";
import { href } from "./route.js";
import { advice, badge, button, empty, heading, notice, objectLink } from "./widgets.js";

// Objects that are manual, too large or waiting would end the same way again.
const actions = ({ code, failed, migrated, databases }) => [
  databases.length > 0 &&
    button("Assess again", () => assess({ select: databases }), { kind: "end" }),
  failed + migrated > 0 &&
    button("Retry", () => retry({ all: true, code }), {
      kind: "primary.end",
      "aria-label": `Retry ${code}`,
    }),
];

// What the examples leave out. The list of tables has no row for a database.
function rest(cause) {
  const shown = cause.examples.filter((row) => row.name).length;
  const tables = cause.count - cause.databases.length;
  const databases = cause.databases.length - (cause.examples.length - shown);
  return [
    tables > shown &&
      h("a.small", { href: href("tables", { code: cause.code }) }, `All ${count(tables)}`),
    databases > 0 &&
      h("a.small", { href: href("databases") }, `and ${plural(databases, "more database")}`),
  ];
}

const example = (row) =>
  h(
    "li",
    objectLink(row),
    row.step && h("span.quiet.small", ` at ${words(row.step)}`),
    h("p.quiet.small", row.message),
  );

const group = (cause) =>
  h(
    "section.card.stack",
    { "data-key": cause.code },
    h(
      "div.row",
      h("h2", cause.code),
      badge(cause.failed ? "bad" : "warn", plural(cause.count, "object")),
      actions(cause),
    ),
    advice(cause.meaning),
    cause.hint && notice("next", "What to do", advice(cause.hint)),
    h("ul.examples", cause.examples.map(example)),
    rest(cause),
  );

export const failuresView = () => ({
  title: "Failures",
  load: () => call("causes"),
  render: ({ causes }) => [
    heading("Failures"),
    causes.length
      ? causes.toSorted((a, b) => b.failed - a.failed || b.count - a.count).map(group)
      : h("div.card", empty("Nothing has failed", "Errors appear here, grouped by cause.")),
  ],
});
