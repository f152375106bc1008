// How far the migration is, how fast it goes, and what runs now.

import { assess, enqueue } from "./actions.js";
import { allDatabases, call } from "./api.js";
import { chart } from "./chart.js";
import { DATABASE_COLUMNS } from "./databases.js";
import { h } from "./dom.js";
import { count, duration, instant, percent, plural, size, words } from "./format.js";
import { href } from "./route.js";
import { STATES, button, empty, filter, grid, heading, meter, objectLink } from "./widgets.js";

const RUNNING_SHOWN = 8;
const DATABASES_SHOWN = 6;
const COUNTED = Object.keys(STATES).filter((state) => state !== "skipped");

const MEASURES = [
  ["", "Data"],
  ["objects", "Tables"],
];
const PERIODS = [
  ["", "Whole run"],
  ["600", "10 minutes"],
  ["3600", "1 hour"],
  ["21600", "6 hours"],
  ["86400", "1 day"],
  ["604800", "1 week"],
];

const RUNNING_COLUMNS = [
  { title: "Object", kind: "name", cell: (row) => (row.database ? objectLink(row) : row.flow) },
  { title: "Step", kind: "quiet", cell: (row) => words(row.step) },
  { title: "Size", kind: "number.wide", cell: (row) => size(row.size_bytes) },
  { title: "For", kind: "number", cell: (row) => duration(row.seconds) },
];

const total = (status, key, states) =>
  states.reduce((sum, state) => sum + status.states[state][key], 0);

const figure = (title, value, detail, more) =>
  h("section.card.figure", h("h2", title), h("p.value", value), h("p.quiet.small", detail), more);

function progress(status, title, key, show) {
  const done = total(status, key, ["done", "adopted"]);
  const all = total(status, key, COUNTED);
  const text = `${show(done)} of ${show(all)} migrated`;
  const parts = COUNTED.map((state) => [STATES[state], status.states[state][key]]);
  return figure(title, percent(done, all), text, meter(text, parts));
}

function estimate(status) {
  const pending = total(status, "objects", ["queued", "running"]);
  const seconds = status.estimate_seconds;
  if (!pending) return figure("Time left", "–", "Nothing is queued");
  if (seconds == null) return figure("Time left", "–", "Known once a first table is done");
  const end = status.paused_reason
    ? "Of work, once the queue goes on"
    : ["Ends about ", h("span.whole", instant(Date.now() + seconds * 1000))];
  return figure("Time left", duration(seconds), end);
}

function attention(status) {
  const stuck = total(status, "objects", ["failed", "too_large", "manual"]);
  const failed = status.states.failed.objects;
  const link = h("a", { href: href("failures") }, `${count(failed)} failed`);
  const rest = stuck > failed && `${count(stuck - failed)} manual or too large`;
  const detail = stuck ? [failed > 0 && link, failed > 0 && rest && ", ", rest] : "Nothing failed";
  return figure("Needs a person", count(stuck), detail);
}

const legend = (status) =>
  h(
    "ul.row.legend.small",
    Object.entries(STATES).map(([state, tone]) => {
      const { objects } = status.states[state];
      const link = { href: href("tables", { state }) };
      return objects > 0 && h("li", h(`a.${tone}`, link, `${count(objects)} ${words(state)}`));
    }),
  );

const throughputCard = (throughput, { measure, period }) =>
  h(
    "section.card.chart-card",
    h(
      "div.row",
      h("h2", "Throughput"),
      h(
        "div.row.end.small",
        filter("Measure", "measure", measure, MEASURES),
        filter("Period", "period", period, PERIODS),
      ),
    ),
    throughput.buckets.length
      ? chart(throughput, measure === "objects" ? measure : "bytes")
      : empty("Nothing was done in this period", "A table appears here once it is verified."),
  );

function runningCard({ running, slots, concurrency }) {
  const oldest = running.toSorted((a, b) => b.seconds - a.seconds).slice(0, RUNNING_SHOWN);
  const hidden = running.length - oldest.length;
  const slowed = slots < concurrency ? `, slowed from ${concurrency}` : "";
  const use = `${running.length} of ${plural(slots, "slot")}${slowed}`;
  return h(
    "section.card",
    h("div.row", h("h2", "Running now"), h("span.quiet.small.end", use)),
    running.length ? grid(RUNNING_COLUMNS, oldest) : empty("No statement is running"),
    hidden > 0 && h("p.quiet.small", `and ${hidden} more`),
  );
}

function databasesCard(databases) {
  const most = databases.toSorted((a, b) => b.bytes_left - a.bytes_left).slice(0, DATABASES_SHOWN);
  const all = h("a.small.end", { href: href("databases") }, `All ${count(databases.length)}`);
  return h(
    "section.card",
    h("div.row", h("h2", "Databases with the most left"), all),
    grid(DATABASE_COLUMNS, most),
  );
}

const welcome = () =>
  h(
    "div.card",
    empty(
      "Nothing is assessed yet",
      "An assessment lists every Hive table and picks a strategy for it. It writes nothing.",
      button("Assess everything", () => assess({ all: true }), { kind: "primary" }),
    ),
  );

export const overviewView = (params) => ({
  title: "Overview",
  load: () => Promise.all([call("throughput", { seconds: params.period }), allDatabases()]),
  render([throughput, databases], status) {
    if (!databases.length) return [heading("Overview"), welcome()];
    return [
      heading(
        "Overview",
        h("span.quiet.small.wide", `Workspace ${status.workspace_id}`),
        button("Assess again", () => assess({ all: true })),
        button("Enqueue all", () => enqueue("everything", { all: true }), { kind: "primary" }),
      ),
      h(
        "div.figures",
        progress(status, "Tables and views", "objects", count),
        progress(status, "Data", "bytes", size),
        estimate(status),
        attention(status),
      ),
      legend(status),
      h("div.columns", throughputCard(throughput, params), runningCard(status)),
      databasesCard(databases),
    ];
  },
});
