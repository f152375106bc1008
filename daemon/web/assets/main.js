// Shows the route's view, and keeps it up to date.
// A view is a function of the route's parameters that returns {title, tab, enter, load, render}.

import { call } from "./api.js";
import { databasesView } from "./databases.js";
import { h, patch } from "./dom.js";
import { failuresView } from "./failures.js";
import { banners, header } from "./frame.js";
import { mappingView } from "./mapping.js";
import { overviewView } from "./overview.js";
import { currentRoute } from "./route.js";
import { tableView } from "./table.js";
import { tablesView } from "./tables.js";
import { empty, heading } from "./widgets.js";

const VIEWS = new Map([
  ["overview", overviewView],
  ["databases", databasesView],
  ["tables", tablesView],
  ["table", tableView],
  ["failures", failuresView],
  ["mapping", mappingView],
]);

const POLL = 2000;
// The page rests this many times as long as it took to load, so a large estate is asked less often.
const REST = 5;
const PASSING = ["OFFLINE", "NOT_SIGNED_IN", "TOO_MANY_REQUESTS"];

const part = (id) => document.getElementById(id);

let name, view, status, seenAt, timer;
let turn = 0;

function drawFrame(lost) {
  patch(part("header"), header(view.tab ?? name, status, lost));
  patch(part("banners"), banners(status, lost, seenAt));
  document.body.classList.toggle("stale", Boolean(lost));
}

const drawMessage = (...message) =>
  patch(part("view"), heading(view.title), h("div.card", empty(...message)));

async function update() {
  clearTimeout(timer);
  const mine = ++turn;
  const began = performance.now();
  const [fresh, data] = await Promise.allSettled([call("status"), view.load()]);
  if (mine !== turn) return;
  const took = fresh.reason ? 0 : performance.now() - began;
  timer = setTimeout(() => document.hidden || update(), Math.max(POLL, took * REST));

  if (fresh.value) [status, seenAt] = [fresh.value, Date.now()];
  drawFrame(fresh.reason);
  if (fresh.reason) return;
  if (!data.reason) patch(part("view"), view.render(data.value, status));
  else if (!PASSING.includes(data.reason.code)) drawMessage(data.reason.message, data.reason.hint);
}

function navigate() {
  const route = currentRoute();
  const previous = name;
  name = VIEWS.has(route.name) ? route.name : "overview";
  view = VIEWS.get(name)(route.params);
  document.title = `${view.title} · Hoist`;
  if (name !== previous) {
    view.enter?.();
    drawMessage("Loading…");
    if (!document.body.classList.contains("stale")) drawFrame();
    if (previous) part("view").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  update();
}

addEventListener("hashchange", navigate);
addEventListener("refresh", update);
document.addEventListener("visibilitychange", () => document.hidden || update());
navigate();
