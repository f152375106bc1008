// Current errors, grouped by cause.

import { assess, retry } from "./actions.js";
import { call } from "./api.js";
import { h } from "./dom.js";
import { count, plural, words } from "./format.js";
import { href } from "./route.js";
import { advice, badge, button, empty, heading, notice, objectLink } from "./widgets.js";

// Objects that are manual, too large or waiting would end the same way again.
function action({ code, failed, examples }) {
  const databases = examples.filter((row) => !row.name).map((row) => row.database);
  if (failed || examples.some((row) => row.state === "done" || row.state === "adopted"))
    return button("Retry", () => retry({ all: true, code }), {
      kind: "primary.end",
      "aria-label": `Retry ${code}`,
    });
  if (databases.length)
    return button("Assess again", () => assess({ select: databases }), { kind: "end" });
  return null;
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
      action(cause),
    ),
    advice(cause.meaning),
    cause.hint && notice("next", "What to do", advice(cause.hint)),
    h("ul.examples", cause.examples.map(example)),
    cause.count > cause.examples.length &&
      h("a.small", { href: href("tables", { code: cause.code }) }, `All ${count(cause.count)}`),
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
