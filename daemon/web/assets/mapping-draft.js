// Changes to the mapping that are not saved yet. They outlive a change of view.

import { call } from "./api.js";

export const ROOT = "<Root>";
export const SKIP = "<Skip>";

// An element as the mapping file spells it.
export const spell = (element) =>
  element === ROOT
    ? element
    : element.replace(/[^.]+/g, (part) =>
        /^\w+$/.test(part) ? part : `\`${part.replaceAll("`", "``")}\``,
      );

// The mapping has no way to name the others.
export const isMappable = (element) => !/[\s/\p{C}]/u.test(element);

const asList = (changes) =>
  [...changes].map(([element, change]) => ({ element: spell(element), ...change }));

async function hasSavedLine(element) {
  const { targets } = await call("mapping_resolve", { elements: [spell(element)] });
  return Boolean(targets[0].override);
}

// Changes that no longer apply are a finding like any other, so that they can still be undone.
async function findings(args) {
  try {
    return await call("mapping_check", args);
  } catch (error) {
    if (!["BAD_INPUT", "USAGE"].includes(error.code)) throw error;
    const nothing = { warnings: [], warning_count: 0, moves: [], move_count: 0 };
    return { ...nothing, errors: [error], error_count: 1 };
  }
}

class Draft {
  changes = new Map(); // an element to {target, notes}; a null target clears its line
  version; // of the mapping that the changes were made to
  #last = {};

  // `seen` is the version that the editor was looking at. Throws if the target is no valid name.
  async set(element, change, seen) {
    const changes = new Map(this.changes).set(element, change);
    if (change.target === null && !(await hasSavedLine(element))) changes.delete(element);
    else await call("mapping_check", { changes: asList(new Map([[element, change]])) });
    if (!this.changes.size) this.version = seen;
    this.changes = changes;
  }

  isBehind(version) {
    return this.changes.size > 0 && this.version !== version;
  }

  // What saving would do, and where `elements` would then go. A check reads every object, so the
  // last one is kept.
  async check(version, elements) {
    const args = { changes: asList(this.changes), elements: this.changes.size ? elements : [] };
    const key = JSON.stringify([version, args]);
    if (this.#last.key !== key) this.#last = { key, result: await findings(args) };
    return this.#last.result;
  }

  forgetCheck() {
    this.#last = {};
  }

  async save() {
    await call("mapping_edit", { changes: asList(this.changes), version: this.version });
    this.changes.clear();
  }
}

export const draft = new Draft();

addEventListener("beforeunload", (event) => draft.changes.size && event.preventDefault());
