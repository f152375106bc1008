// The header and the banners, which every view shares.

import { pause, resume } from "./actions.js";
import { post } from "./api.js";
import { h } from "./dom.js";
import { clock, count } from "./format.js";
import { toast } from "./overlays.js";
import { href } from "./route.js";
import { toggleTheme } from "./theme.js";
import { advice, badge, button, notice } from "./widgets.js";

const TABS = ["Overview", "Databases", "Tables", "Failures", "Mapping"];

const signOut = () =>
  post("logout").then(
    () => location.reload(),
    (error) => toast("bad", error.message),
  );

function tab(title, current, status) {
  const name = title.toLowerCase();
  const failed = name === "failures" && status?.states.failed.objects;
  const attributes = { href: href(name), "aria-current": name === current && "page" };
  return h("a", attributes, title, failed > 0 && badge("bad", count(failed)));
}

function condition(status, lost) {
  if (lost) return badge("bad", "Disconnected");
  if (!status) return badge("idle", "Connecting");
  if (status.paused) return badge("warn", "Paused");
  if (status.paused_reason) return badge("warn", "Held up");
  const { queued, running } = status.states;
  const busy = status.running.length + queued.objects + running.objects > 0;
  return busy ? badge("busy", "Working") : badge("idle", "Idle");
}

export const header = (current, status, lost) =>
  h(
    "div.masthead",
    h(
      "a.brand",
      { href: href("overview"), "aria-label": "Hoist" },
      h("img", { src: "logo.svg", alt: "", width: 26, height: 26 }),
      h("span.wide", "Hoist"),
    ),
    h("nav", TABS.map((title) => tab(title, current, status))),
    h(
      "div.row.end",
      condition(status, lost),
      status && !lost && (status.paused ? button("Resume", resume) : button("Pause", pause)),
      button("Theme", toggleTheme, { kind: "slight" }),
      button("Sign out", signOut, { kind: "slight" }),
    ),
  );

// `lost` is the error that keeps the status from being read, and `seenAt` when it last was.
export function banners(status, lost, seenAt) {
  if (lost?.code === "NOT_SIGNED_IN")
    return notice("bad", "Your session has ended", advice(lost.hint));
  if (lost) {
    const since = seenAt ? `This is how things stood at ${clock(seenAt, true)} UTC. ` : "";
    return notice("bad", lost.message, `${since}The page keeps trying.`);
  }
  if (!status?.paused_reason) return null;
  const title = status.trouble_code ? `Held up: ${status.trouble_code}` : "No new work is started";
  const reason = status.paused_reason.replace(/^./, (first) => first.toUpperCase());
  return notice("warn", title, reason, advice(status.trouble_hint));
}
