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

class Draft {
  changes = new Map(); // an element to {target, notes}; a null target clears its line
  version; // of the mapping that the changes were made to
  #last = {};

  // `seen` is the version that the editor was looking at. Throws if the target is no valid name.
  async set(element, change, seen) {
    const changes = new Map(this.changes).set(element, change);
    await call("mapping_check", { changes: asList(new Map([[element, change]])) });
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
    if (this.#last.key !== key) this.#last = { key, result: await call("mapping_check", args) };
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
