// The unsaved changes, what is wrong with them, and what they would move.

import { h } from "./dom.js";
import { count, plural } from "./format.js";
import { SKIP, draft } from "./mapping-draft.js";
import { toast } from "./overlays.js";
import { refresh } from "./route.js";
import { button, notice } from "./widgets.js";

const SHOWN = 20;

const thenRefresh = (act) => async () => {
  try {
    await act();
  } catch (error) {
    draft.forgetCheck();
    toast("bad", error.message, error.hint);
  }
  refresh();
};

async function save() {
  await draft.save();
  toast("good", "The mapping is saved");
}

function list(items, total, show) {
  const shown = items.slice(0, SHOWN);
  return h(
    "ul.small",
    shown.map((item) => h("li", show(item))),
    total > shown.length && h("li", `and ${count(total - shown.length)} more`),
  );
}

const findings = (tone, noun, items, total) =>
  total > 0 && notice(tone, plural(total, noun), list(items, total, (item) => item.message));

const change = ([element, { target }]) =>
  h(
    "li.row.change",
    { "data-key": element },
    h("span", h("strong", element), target === null ? " is cleared" : ` → ${target}`),
    button("Undo", thenRefresh(() => draft.changes.delete(element)), {
      kind: "slight.end",
      "aria-label": `Undo ${element}`,
    }),
  );

const move = ({ element, from, to }) => [
  element,
  h("p.quiet", `${from ?? SKIP} → ${to ?? SKIP}`),
];

const conflict = (version) =>
  notice(
    "bad",
    "Someone else has changed the mapping",
    "The tree shows your changes on top of theirs. Yours replace theirs for the same element.",
    button("Keep my changes", thenRefresh(() => (draft.version = version))),
  );

function pending(check, version) {
  const blocked = check.error_count > 0 || draft.isBehind(version);
  return [
    h("ul.small", [...draft.changes].map(change)),
    draft.isBehind(version) && conflict(version),
    findings("bad", "error", check.errors, check.error_count),
    h(
      "div.row",
      button("Save", thenRefresh(save), { kind: "primary", disabled: blocked }),
      button("Discard", thenRefresh(() => draft.changes.clear())),
    ),
    h("h3", `${plural(check.move_count, "object")} would move`),
    list(check.moves, check.move_count, move),
  ];
}

export function review(check, version) {
  const { size } = draft.changes;
  return h(
    size ? "section.card.stack.review.pending" : "section.card.stack.review",
    { "aria-label": "Changes", tabindex: 0 },
    h("h2", size ? plural(size, "unsaved change") : "No unsaved changes"),
    size
      ? pending(check, version)
      : h("p.quiet.small", "A change is checked here before it is saved. What is migrated stays."),
    findings("warn", "warning", check.warnings, check.warning_count),
  );
}
