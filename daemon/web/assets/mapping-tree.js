// Which rows the mapping editor shows: {element, database, name}, and {more} to ask for others.

import { allDatabases, call } from "./api.js";
import { fullName } from "./format.js";
import { ROOT } from "./mapping-draft.js";

const PAGE = 50;

// The databases that are open, each with the cursors of its pages after the first.
const opened = new Map();

export const toggle = (database) => opened.delete(database) || opened.set(database, []);

const leaf = (table) => ({ ...table, element: fullName(table) });

const branch = (database, open) => ({ element: database, database, open });

function turning(cursors, next, what, inside) {
  if (!cursors.length && !next) return [];
  const depth = cursors.length;
  const previous = depth > 0 && (() => cursors.splice(depth - 1));
  return [{ more: what, inside, previous, next: next && (() => cursors.splice(depth, 1, next)) }];
}

async function subtree(database) {
  const cursors = opened.get(database);
  if (!cursors) return [branch(database, false)];
  const page = await call("browse", { database, after: cursors.at(-1), limit: PAGE });
  const pages = turning(cursors, page.next, `tables of ${database}`, true);
  return [branch(database, true), ...page.tables.map(leaf), ...pages];
}

async function wholeTree(cursors) {
  const names = (await allDatabases()).map((row) => row.database);
  const start = cursors.at(-1) ?? 0;
  const rows = [{ element: ROOT }];
  for (const database of names.slice(start, start + PAGE)) rows.push(...(await subtree(database)));
  return [...rows, ...turning(cursors, start + PAGE < names.length && start + PAGE, "databases")];
}

async function searched(search, cursors) {
  const page = await call("browse", { search, after: cursors.at(-1), limit: PAGE });
  const rows = page.tables.flatMap((table, i) => [
    ...(page.tables[i - 1]?.database === table.database ? [] : [branch(table.database)]),
    leaf(table),
  ]);
  return [...rows, ...turning(cursors, page.next, "matches")];
}

// Also those that match nothing, which the tree cannot show.
async function fileLines(cursors) {
  const page = await call("mapping_entries", { after: cursors.at(-1) });
  const rows = page.entries.map(({ element }) => ({ element }));
  return [...rows, ...turning(cursors, page.next, "lines")];
}

export function treeRows({ search, show }, cursors) {
  if (search) return searched(search, cursors);
  return show === "lines" ? fileLines(cursors) : wholeTree(cursors);
}
