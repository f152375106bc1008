"""Evaluates a query, which sqlglot parses, as far as counts and tokens allow."""

import re
from collections.abc import Callable
from typing import Any

from sqlglot import exp
from sqlglot.errors import OptimizeError
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify

from .. import errors
from ..backend import SqlWorkspace, time_text
from ..command import Command, Field, Ref
from ..errors import Name
from ..lexer import Cursor
from ..references import find_qualifiers, splice
from .aggregates import over_files, over_rows, over_token
from .files import METADATA, conjuncts, partition_test, stands_for
from .model import Content, Estate, File
from .relations import Listing, Relation, Scan, aliased, binary_files, merged, range_of, trimmed
from .scalars import Node, Unknown, result_key, type_of, type_text, value_of, without_lengths
from .selects import Facts, carried_column, columns_in, parse_query

_PLACEHOLDER = re.compile(r"_table(\d+)")


class Query:
    def __init__(
        self, workspace: SqlWorkspace, estate: Estate, command: Command, zone: str
    ) -> None:
        self.workspace, self.estate, self.command, self.zone = workspace, estate, command, zone
        self.scans: list[Scan] = []
        self.listed = 0  # files

    def evaluate(self) -> Relation:
        command = self.command
        edits = [(r.start, r.version_end, f"_table{at}") for at, r in enumerate(command.reads)]
        if any(token.key == "." for token in command.tokens[command.query :]):
            for ref in find_qualifiers(command.tokens, command.refs(), command.scope):
                edits.append((ref.start, ref.end, errors.quoted(ref.name[2:])))
        edits += [edit for call in command.calls for edit in self._typed_call(call)]
        start, end = command.tokens[command.query or 0].start, command.tokens[-1].end
        try:
            return self._relation(parse_query(splice(command.sql, edits, start, end)))
        except Unknown as unknown:
            raise errors.not_understood(f"the value of {unknown}") from None

    def _typed_call(self, call: Ref) -> list[tuple[int, int, str]]:
        """Only the types of what a function returns are known."""
        tokens, function = self.command.tokens, self.workspace.registry.functions[call.name]
        cursor = Cursor(tokens, next(at for at, t in enumerate(tokens) if t.start >= call.end))
        cursor.skip()
        end = tokens[cursor.at - 1].end
        if not function.columns:
            kind = _sqlglot_type(function.returns or "string")
            return [(call.start, call.end, "CAST(_call"), (end, end, f" AS {kind})")]
        columns = (
            f"CAST(NULL AS {_sqlglot_type(c.type)}) AS {errors.quoted((c.name,))}"
            for c in function.columns
        )
        return [
            (call.start, call.end, f"(SELECT {', '.join(columns)} WHERE _call"),
            (end, end, ")"),
        ]

    def check_syntax(self) -> None:
        """Of a whole statement whose effect on rows is not worked out."""
        for ref in self.command.reads:
            self._table(ref)
        parse_query(self.command.sql)

    def _ref(self, node: Node) -> Ref | None:
        found = isinstance(node, exp.Table) and _PLACEHOLDER.fullmatch(node.name)
        return self.command.reads[int(found[1])] if found else None

    def _relation(self, node: Node) -> Relation:
        if ref := self._ref(node):
            return self._table(ref)
        try:
            if isinstance(node, exp.Select):
                return self._select(node)
            if isinstance(node, exp.Values):
                return self._values(node)
            if isinstance(node, exp.Subquery):
                return aliased(self._relation(node.this), node)
            if isinstance(node, exp.Table):
                return aliased(range_of(node.this), node)
            if isinstance(node, exp.Union):
                return self._union(node)
        except Unknown:
            pass
        return self._guess(node)

    def _table(self, ref: Ref) -> Relation:
        if ref.path is not None:
            if ref.name != ("binaryfile",):
                raise errors.not_understood("tables read by path")
            relation, files = binary_files(self.estate, ref)
            self.listed += files
            return relation
        if self.estate.table(ref.name).type == "VIEW":
            return self._view(ref.name, ())
        meta, content = self.estate.at(ref.name, ref.version, self.workspace.clock.now())
        return Relation(meta.columns, None, content, (Scan(ref.name, content.bytes),))

    def _view(self, name: Name, outer: tuple[Name, ...]) -> Relation:
        """As many rows as the largest table under it, and a token from all of theirs."""
        if name in outer:
            text = f"Recursive view {errors.quoted(name)} detected."
            raise errors.error("RECURSIVE_VIEW", "42K0H", text)
        view = self.workspace.registry.get(name).view
        inputs = [
            self._view(read, (*outer, name))
            if self.estate.table(read).type == "VIEW"
            else self._table(Ref(read))
            for read in (view.reads if view else ())
        ]
        return merged(self.estate.table(name).meta.columns, inputs, None)

    def _session(self) -> dict[str, Any]:
        catalog, schema = self.command.scope
        return {
            "current_timezone()": self.zone,
            "ansi_mode": self.workspace.switches.ansi_mode,
            "current_catalog()": catalog,
            "current_user()": self.command.principal,
            "subquery()": self._scalar,
            **dict.fromkeys(("current_schema()", "current_database()"), schema),
            **dict.fromkeys(
                ("current_timestamp()", "now()"), time_text(self.workspace.clock.now())
            ),
        }

    def _scalar(self, node: Node) -> str | None:
        rows = self._relation(node).result().rows
        if len(rows) > 1:
            text = "More than one row returned by a subquery used as an expression."
            raise errors.error("SCALAR_SUBQUERY_TOO_MANY_ROWS", "21000", text)
        return rows[0][0] if rows else None

    def _values(self, node: Node) -> Relation:
        session = self._session()
        lists = [r.expressions if isinstance(r, exp.Tuple) else [r] for r in node.expressions]
        columns = tuple(Field(f"col{n + 1}", type_of(e, {})) for n, e in enumerate(lists[0]))
        rows = [tuple(_value_or_text(e, session) for e in row) for row in lists]
        return aliased(Relation(columns, rows), node)

    def _union(self, node: Node) -> Relation:
        if any(value for key, value in node.args.items() if key not in ("this", "expression")):
            raise Unknown
        left, right = self._relation(node.this), self._relation(node.expression)
        if len(left.columns) != len(right.columns):
            text = "UNION can only be performed on inputs with the same number of columns."
            raise errors.error("NUM_COLUMNS_MISMATCH", "42826", text)
        if left.rows is not None and right.rows is not None:
            return Relation(left.columns, left.rows + right.rows)
        content, counted = left.whole().plus(right.whole()), left.counted and right.counted
        return Relation(left.columns, None, content, left.scans + right.scans, counted)

    def _source(self, node: Node, facts: Facts) -> Relation:
        if not (clause := node.args.get("from_")):
            return Relation((), [()])
        source = self._relation(clause.this)
        names = {column.name.lower() for column in source.columns}
        for path in facts.paths:
            if names.isdisjoint(path[:2]):
                raise errors.unknown_column(".".join(path))
        return source

    def _select(self, node: Node) -> Relation:
        facts = node.meta.get("facts") or node.meta.setdefault("facts", Facts(node))
        if not facts.plain:
            raise Unknown
        ref = self._ref(node.args["from_"].this) if node.args.get("from_") else None
        if ref and ref.path is None and (picked := self._from_files(ref, node, facts)):
            return trimmed(picked, node)
        source = self._source(node, facts)
        if where := node.args.get("where"):
            source = self._filtered(source, where.this)
        if facts.aggregates:
            relation = self._aggregated(source, node, facts)
        else:
            relation = self._projected(source, node, facts)
        return trimmed(relation, node)

    def _rows(self, source: Relation) -> list[dict[str, Any]]:
        names, session = [column.name.lower() for column in source.columns], self._session()
        return [session | dict(zip(names, row, strict=True)) for row in source.rows or ()]

    def _filtered(self, source: Relation, condition: Node) -> Relation:
        if source.rows is not None:
            pairs = zip(source.rows, self._rows(source), strict=True)
            return Relation(source.columns, [row for row, v in pairs if value_of(condition, v)])
        if not condition.find(exp.Column):
            return source if value_of(condition, self._session()) else Relation(source.columns, [])
        content = source.content._replace(files=()).changed(condition.sql())
        return Relation(source.columns, None, content, source.scans, not content.rows)

    def _projected(self, source: Relation, node: Node, facts: Facts) -> Relation:
        if len(node.expressions) == 1 and node.expressions[0].is_star:
            return source
        if any(expression.is_star for expression in node.expressions):
            raise Unknown
        columns = _typed(source, node, facts)
        if source.rows is not None:
            totals = dict.fromkeys(map(result_key, facts.totals), len(source.rows))
            known = [row | totals for row in self._rows(source)]
            return Relation(
                columns, [tuple(value_of(e, r) for e in node.expressions) for r in known]
            )
        carried = [carried_column(expression) for expression in node.expressions]
        same = sorted(map(str, carried)) == sorted(column.name.lower() for column in source.columns)
        content = source.content if same else source.content._replace(files=()).changed(facts.text)
        return Relation(columns, None, content, source.scans, source.counted)

    def _aggregated(self, source: Relation, node: Node, facts: Facts) -> Relation:
        if source.rows is not None:
            return self._grouped(source, node, facts, self._rows(source), over_rows)
        if facts.groups:
            raise Unknown
        if facts.typeofs or not all(
            call.key == "count" and call.this.is_star for call in facts.calls
        ):
            self.scans += source.scans
        return self._grouped(source, node, facts, [], lambda call, _: over_token(call, source))

    def _grouped(
        self,
        source: Relation,
        node: Node,
        facts: Facts,
        rows: list[dict[str, Any]],
        reduce: Callable[[Node, list[dict[str, Any]]], Any],
    ) -> Relation:
        groups: dict[tuple[Any, ...], list[dict[str, Any]]] = {} if facts.groups else {(): []}
        for row in rows:
            groups.setdefault(tuple(value_of(key, row) for key in facts.groups), []).append(row)
        types = {column.name.lower(): column.type for column in source.columns}
        common = self._session() | {
            result_key(call): without_lengths(type_of(call.this, types)) for call in facts.typeofs
        }
        results = []
        for group in groups.values():
            values = common | (group[0] if group else {})
            values |= {result_key(call): reduce(call, group) for call in facts.calls}
            results.append(tuple(value_of(e, values) for e in node.expressions))
        return Relation(_typed(source, node, facts), results)

    def _picked(self, listing: Listing, conditions: list[Node]) -> tuple[list[File], list[File]]:
        """The files that are listed, and those of them that have the rows."""
        session, listed = self._session(), list(listing.files)
        for condition in conditions:
            if not columns_in(condition):
                listed = listed if value_of(condition, session) else []
            elif "_metadata" not in columns_in(condition):
                holds = partition_test(condition, session)
                listed = [file for file in listed if holds(file.partition)]
        files = listed
        for condition in conditions:
            if "_metadata" in columns_in(condition):
                files = [f for f in files if value_of(condition, session | listing.values(f))]
        return listed, files

    def _from_files(self, ref: Ref, node: Node, facts: Facts) -> Relation | None:
        """None unless it asks about files, or picks or groups rows only by partition."""
        table, where = self.estate.table(ref.name), node.args.get("where")
        if facts.lists_files and table.format in (None, "hive"):
            raise errors.unknown_column("_metadata")
        if table.type == "VIEW" or not (facts.lists_files or where or facts.groups):
            return None
        listing = Listing(self.estate, ref, self.workspace.clock.now())
        conditions = conjuncts(where.this) if where else []
        known = {"_metadata", *(key.lower() for key in listing.meta.partitioned_by)}
        if not columns_in(*conditions, *facts.groups) <= known:
            return None
        listed, files = self._picked(listing, conditions)
        passes_rows = any(e.is_star for e in node.expressions)
        reads = passes_rows or not columns_in(*node.expressions) <= known
        # No filter on `_metadata` prunes Delta. Only a columnar file's footer tells if it has rows.
        size = sum(file.bytes for file in (listed if table.format == "delta" else files))
        scans: tuple[Scan, ...] = (Scan(ref.name, size),)
        if not reads and table.format in ("parquet", "delta"):
            scans = ()
        if facts.lists_files:
            self.listed += stands_for(listed)

        source = Relation(listing.meta.columns, None, Content.of(files), scans)
        if reads and not facts.aggregates:
            return self._projected(source, node, facts)
        self.scans += scans
        source.columns += METADATA
        rows = [listing.values(f) | {"file()": f} for f in files if f.rows or not facts.groups]
        if facts.aggregates:
            return self._grouped(source, node, facts, rows, over_files)
        session = self._session()
        values = [tuple(value_of(e, session | row) for e in node.expressions) for row in rows]
        return Relation(_typed(source, node, facts), values)

    def _guess(self, node: Node) -> Relation:
        """Any other query: its columns are worked out, and its token follows its tables'."""
        if not isinstance(node, exp.Query):
            raise errors.not_understood(node.key)
        tree, inputs, schema = node.copy(), [], dict[str, object]()
        for table in list(tree.find_all(exp.Table)):
            if ref := self._ref(table):
                inputs.append(self._table(ref))
                schema[table.name] = {c.name: _sqlglot_type(c.type) for c in inputs[-1].columns}
                if not table.alias:
                    table.set("alias", exp.TableAlias(this=exp.to_identifier(ref.name[-1])))
        try:
            tree = qualify(tree, dialect="databricks", schema=schema)
        except OptimizeError as failure:
            raise errors.error(
                "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "42703", f"{failure}."
            ) from None
        selects = annotate_types(tree, schema=schema, dialect="databricks").selects
        columns = tuple(Field(e.output_name, type_text(e.type)) for e in selects)
        guess = merged(columns, inputs, node.sql())
        guess.counted = False
        calls = [expression.unalias() for expression in node.selects]
        if not node.args.get("group") and all(isinstance(call, exp.AggFunc) for call in calls):
            self.scans += guess.scans
            guess = Relation(columns, [tuple(over_token(call, guess) for call in calls)])
        return trimmed(guess, node)


def _sqlglot_type(text: str) -> str:
    return re.sub(r"([<,])([^<>,:()`]+):", r"\1`\2`:", text)


def _value_or_text(node: Node, session: dict[str, Any]) -> Any:
    try:
        return value_of(node, session)
    except Unknown:
        return node.sql("databricks")


def _typed(source: Relation, node: Node, facts: Facts) -> tuple[Field, ...]:
    types = {column.name.lower(): column.type for column in source.columns}
    comments = {column.name.lower(): column.comment for column in source.columns}
    fields = []
    for name, expression in zip(facts.names, node.expressions, strict=True):
        inner = expression.unalias()
        direct = isinstance(inner, exp.Column)
        if direct and inner.name.lower() not in types and not facts.lists_files:
            raise Unknown  # a struct's field
        comment = comments.get(inner.name.lower()) if direct else None
        fields.append(Field(name, type_of(inner, types), comment))
    return tuple(fields)
