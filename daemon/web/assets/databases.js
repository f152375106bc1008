// Every database. They are few beside the tables, so the page sorts and filters them itself.

import { enqueue } from "./actions.js";
import { allDatabases } from "./api.js";
import { h } from "./dom.js";
import { count, size } from "./format.js";
import { refresh } from "./route.js";
import * as ui from "./widgets.js";

const PAGE = 50;
const ASSESSMENTS = ["Manual", "In Place", "CTAS", "Mixed"];
const STATUSES = ["Not Upgraded", "Failed", "Partial", "Full"];
const STATUS_TONES = ["idle", "bad", "busy", "good"];

const ORDERS = new Map([
  ["name", (row) => row.database],
  ["status", (row) => row.upgrade_status],
  ["progress", (row) => row.objects_done / (row.objects || 1)],
  ["objects", (row) => row.objects],
  ["left", (row) => row.bytes_left],
]);

const target = (row) => [row.target_catalog, row.target_database].filter(Boolean).join(".");

const progress = ({ objects, objects_done: done, objects_failed: failed }) =>
  ui.meter(`${done} done and ${failed} failed of ${objects}`, [
    ["good", done],
    ["bad", failed],
    ["idle", objects - done - failed],
  ]);

export const DATABASE_COLUMNS = [
  { title: "Database", kind: "name", sort: "name", cell: ui.objectLink },
  { title: "Target", kind: "name.quiet.wide", cell: (row) => target(row) || "skipped" },
  { title: "Assessment", kind: "quiet.extra", cell: (row) => ASSESSMENTS[row.upgrade_assessment] },
  {
    title: "Status",
    sort: "status",
    cell: (row) => ui.badge(STATUS_TONES[row.upgrade_status], STATUSES[row.upgrade_status]),
  },
  { title: "Progress", kind: "progress.wide", sort: "progress", cell: progress },
  {
    title: "Done",
    kind: "number",
    sort: "objects",
    descending: true,
    cell: (row) => `${count(row.objects_done)} / ${count(row.objects)}`,
  },
  {
    title: "Left",
    kind: "number.wide",
    sort: "left",
    descending: true,
    cell: (row) => size(row.bytes_left),
  },
];

const ACTION_COLUMN = {
  title: "Action",
  unseen: true,
  kind: "number.wide",
  cell: ({ database, upgrade_status, target_catalog }) =>
    target_catalog &&
    STATUSES[upgrade_status] !== "Full" &&
    ui.button("Enqueue", () => enqueue(database, { select: [database] }), {
      kind: "slight",
      "aria-label": `Enqueue ${database}`,
    }),
};

function matching(databases, { search = "", status }, order) {
  const wanted = search.trim().toLowerCase();
  const key = ORDERS.get(order.sort);
  const sign = order.descending ? -1 : 1;
  return databases
    .filter((row) => row.database.includes(wanted) || target(row).includes(wanted))
    .filter((row) => !status || row.upgrade_status === Number(status))
    .sort((a, b) => sign * ((key(a) > key(b)) - (key(a) < key(b))));
}

export function databasesView(params) {
  const sort = ORDERS.has(params.sort) ? params.sort : "name";
  const order = { sort, descending: Boolean(params.descending) };
  let skipped = 0;
  const turn = (by) => () => {
    skipped += by;
    refresh();
  };

  function list(rows) {
    if (skipped >= rows.length) skipped = 0;
    const shown = rows.slice(skipped, skipped + PAGE);
    return [
      ui.grid([...DATABASE_COLUMNS, ACTION_COLUMN], shown, order),
      ui.pager({
        skipped,
        shown: shown.length,
        total: rows.length,
        previous: skipped > 0 && turn(-PAGE),
        next: skipped + PAGE < rows.length && turn(PAGE),
      }),
    ];
  }

  function render(databases) {
    const rows = matching(databases, params, order);
    const statuses = [["", "Any status"], ...STATUSES.map((text, i) => [String(i), text])];
    return [
      ui.heading("Databases"),
      h(
        "section.card",
        h(
          "div.row",
          ui.searchBox("Search databases", params.search),
          ui.filter("Status", "status", params.status, statuses),
        ),
        rows.length
          ? list(rows)
          : ui.empty(databases.length ? "No database matches" : "Nothing is assessed yet"),
      ),
    ];
  }

  return { title: "Databases", load: allDatabases, render };
}
