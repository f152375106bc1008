// What appears over the page: messages and dialogs.

import { h, patch } from "./dom.js";
import { advice, button, notice } from "./widgets.js";

const TOAST_TIME = 6000;

// Bad news stays until it is dismissed. Returns the message's element.
export function toast(tone, title, hint) {
  const element = h(
    `div.notice.${tone}`,
    h("div", h("strong", title), advice(hint)),
    button("Dismiss", () => element.remove(), { kind: "slight" }),
  );
  document.getElementById("toasts").append(element);
  if (tone === "good") setTimeout(() => element.remove(), TOAST_TIME);
  return element;
}

// `buttons` are [value, label], the default first. `submit(fields, value)` may throw, which shows
// the error and leaves the dialog open.
export function ask({ title, content, buttons, submit }) {
  const problem = h("div", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    const { target: form, submitter } = event;
    try {
      await submit(Object.fromEntries(new FormData(form)), submitter.value);
      dialog.close();
    } catch (error) {
      patch(problem, notice("bad", error.message));
    }
  };
  const controls = buttons.map(([value, label], i) =>
    h(i ? "button" : "button.primary", { value }, label),
  );
  const cancel = button("Cancel", () => dialog.close(), { kind: "slight.end" });
  const dialog = h(
    "dialog.card",
    { "aria-label": title },
    h("form.stack", { onsubmit }, h("h2", title), content, problem, h("div.row", controls, cancel)),
  );
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}
