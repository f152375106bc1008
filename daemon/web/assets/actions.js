// What the page can ask of the queue.

import { call } from "./api.js";
import { h } from "./dom.js";
import { plural } from "./format.js";
import { ask, toast } from "./overlays.js";
import { refresh } from "./route.js";

const ENQUEUE_OPTIONS = {
  create_catalogs: "Create target catalogs that are missing",
  copy: "Copy external tables instead of syncing them",
  any_size: "Copy tables over max_table_size too",
};

async function reporting(work) {
  try {
    await work();
  } catch (error) {
    toast("bad", error.message, error.hint);
  }
  refresh();
}

// A request can be refused well after it was made: its selectors are matched in the warehouse.
async function accepted({ request_id }) {
  for (;;) {
    const request = await call("request", { request_id, until: "accepted", wait_ms: 10_000 });
    if (request.error_code) throw new Error(request.error);
    if (request.accepted || request.finished) return request;
  }
}

async function queue(command, args, doing, done) {
  const waiting = toast("busy", `${doing}…`);
  await reporting(async () => {
    const { total } = await accepted(await call(command, args));
    toast("good", total ? `${plural(total, "object")} ${done}` : "Nothing to do");
  });
  waiting.remove();
}

// A selection is {all: true} or {select: [names]}, and may be narrowed by `code`.
export const assess = (selection) => queue("assess", selection, "Listing tables", "to assess");

export const retry = (selection) => queue("retry", selection, "Retrying", "to retry");

export function enqueue(what, selection) {
  ask({
    title: `Enqueue ${what}`,
    content: [
      h("p.quiet", "Each object goes where the mapping says now. What is done is left alone."),
      Object.entries(ENQUEUE_OPTIONS).map(([name, label]) =>
        h("label.choice", h("input", { type: "checkbox", name }), label),
      ),
    ],
    buttons: [["enqueue", "Enqueue"]],
    submit(ticked) {
      const options = Object.fromEntries(Object.keys(ticked).map((name) => [name, true]));
      queue("enqueue", { ...selection, ...options }, "Enqueuing", "selected");
    },
  });
}

export const pause = () => reporting(() => call("pause"));

export const resume = () => reporting(() => call("resume"));
