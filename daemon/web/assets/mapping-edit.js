// The dialog that sets, skips or clears one element's line.

import { h } from "./dom.js";
import { ROOT, SKIP, draft } from "./mapping-draft.js";
import { ask } from "./overlays.js";
import { refresh } from "./route.js";

const field = (label, control) => h("label.field", label, control);

const PLAIN = { autocomplete: "off", spellcheck: "false" };

function forms(element) {
  if (element === ROOT) return "A catalog.";
  const whole = element.includes(".") ? "catalog.schema.table" : "catalog.schema";
  return `Write ${whole}. Parts that are left off the end are inherited.`;
}

// `entry` is the daemon's description of the element, from the mapping's `version`.
export function editEntry(entry, version) {
  const { element, override } = entry;
  ask({
    title: `Map ${element}`,
    content: [
      field(
        "Target",
        h("input", { ...PLAIN, name: "target", value: override, placeholder: entry.target }),
      ),
      h("p.quiet.small", forms(element)),
      field("Notes", h("textarea", { ...PLAIN, name: "notes" }, entry.notes)),
    ],
    buttons: [["set", "Set"], ["skip", "Skip"], ...(override ? [["clear", "Clear"]] : [])],
    async submit({ target, notes }, choice) {
      const chosen = choice === "skip" ? SKIP : target;
      const change = choice === "clear" ? { target: null } : { target: chosen, notes };
      await draft.set(element, change, version);
      refresh();
    },
  });
}
