"""Seeded Spark SQL queries that are valid, and awkward for whatever looks for table names."""

import random
from dataclasses import dataclass

DEFAULT_SCHEMA = "shop"
# Every table has these. `shop.orders` and `orders.tag` are fields here, not tables.
COLUMNS = (
    "id INT, d DATE, s STRING, m MAP<STRING, INT>, `from` INT, "
    "shop STRUCT<orders: INT, items: STRUCT<tag: INT>>, orders STRUCT<tag: INT>"
)
MOVES = {
    "shop.orders": ("retail", "orders_v2"),
    "shop.items": ("retail", "items"),
    "shop.order": ("retail", "select"),
    "shop.2024_sales": ("retail", "sales"),
    "arch.items": ("cold", "old_items"),
    "arch.logs": ("cold", "orders"),
    "arch.window": ("cold", "window"),
}
GAPS = [" "] * 24 + [
    "\n",
    "\t",
    "\r\n",
    " /* FROM shop.none */ ",
    "/* a /* nested */ JOIN arch.none's */",
    " -- it's FROM shop.none (\n",
]
DECOYS = [
    "'FROM shop.none'",
    '"JOIN arch.none"',
    r"'it\'s FROM none'",
    r"r'\'",
    "'/*'",
    "'-- )'",
    "trim(LEADING 'x' FROM ' a')",
    "substring('abc' FROM 2 FOR 1)",
    "extract(YEAR FROM DATE'2024-01-01')",
    "1 IS NOT DISTINCT FROM 2",
    "CAST(NULL AS MAP<STRING, INT>)",
    "CASE WHEN 1. > .5 THEN 1e3 END",
    "transform(array(1), orders -> orders * 2)",
]
JOINS = ["JOIN", "INNER JOIN", "LEFT OUTER JOIN", "RIGHT JOIN", "FULL JOIN"]
SET_OPERATORS = ["UNION", "UNION ALL", "INTERSECT", "EXCEPT ALL", "MINUS", "UNION DISTINCT"]


@dataclass
class Relation:
    text: str
    name: str
    qualifiers: list[tuple[str, ...]]
    is_table: bool = False


class Generator:
    """Every query and relation that it makes has a column `id`."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.aliases = 0

    def pick(self, choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def words(self, *pieces):
        return "".join(piece + self.pick(GAPS) for piece in pieces if piece)

    def key(self, keywords):
        case = self.pick([str.upper, str.lower, str.title])
        return self.words(*case(keywords).split())

    def name(self, *parts):
        spelled = [self.pick([part, part, part.upper(), f"`{part}`"]) for part in parts]
        return self.pick([".", ".", ".", ".", " . ", "/* dot */."]).join(spelled)

    def alias(self):
        self.aliases += 1
        return f"a{self.aliases}"

    def table_name(self, ctes):
        schema, table = self.pick(list(MOVES)).split(".")
        spellings = [(schema, table), (schema, table), ("spark_catalog", schema, table)]
        if schema == DEFAULT_SCHEMA and table not in ctes:
            spellings += [(table,), (table,)]
        parts = self.pick(spellings)
        text = f"IDENTIFIER('{'.'.join(parts)}')" if self.chance(0.05) else self.name(*parts)
        return text, schema, table

    def aliased(self, text, columns="", is_table=False):
        alias = self.alias()
        text = self.words(text, self.pick(["", "AS", "as"]), alias + columns)
        return Relation(text, alias, [(alias,)], is_table)

    def table(self, ctes, taken):
        text, schema, table = self.table_name(ctes)
        if self.chance(0.08):
            text = self.words(text, "TABLESAMPLE (50 PERCENT) REPEATABLE (1)")
        if table in taken or self.chance(0.4):
            return self.aliased(text, is_table=True)
        qualifiers = [(table,), (schema, table), ("spark_catalog", schema, table)]
        # With one way to qualify it in a query, the rewriter meets each way on its own too.
        return Relation(text, table, self.pick([qualifiers, qualifiers[1:]]), True)

    def pivot(self, depth, ctes):
        source = f"({self.query(depth - 1, ctes)})"
        if self.chance(0.5):
            return f"(SELECT 1 AS id FROM {source} PIVOT (count(*) FOR id IN (1, 2 AS `from`)))"
        return f"(SELECT id FROM {self.table_name(ctes)[0]} UNPIVOT (v FOR k IN (`from`)))"

    def relation(self, depth, ctes, taken):
        kind = self.random.random()
        if ctes and kind < 0.25:
            cte = self.pick(sorted(ctes))
            if cte in taken:
                return self.aliased(self.name(cte))
            return Relation(self.name(cte), cte, [(cte,)])
        if depth > 0 and kind > 0.78:
            return self.aliased(f"({self.query(depth - 1, ctes)})")
        if depth > 0 and kind > 0.72:
            return self.aliased(self.pivot(depth, ctes))
        if kind > 0.68:
            return self.aliased(self.pick(["VALUES (1), (2)", "VALUES 1, 2", "range(3)"]), "(id)")
        return self.table(ctes, taken)

    def column(self, relation, *path):
        return self.name(*self.pick(relation.qualifiers), *(path or ["id"]))

    def from_clause(self, depth, ctes, outer):
        relations, text = [], ""
        for _ in range(self.pick([1, 1, 1, 2, 2, 3])):
            taken = {relation.name for relation in relations + outer}
            relation = self.relation(depth, ctes, taken)
            if not relations:
                text = relation.text
            elif "," in text or self.chance(0.3):
                text = self.words(text, ",", relation.text)
            else:
                on = f"{self.column(relations[-1])} = {self.column(relation)}"
                text = self.words(text, self.key(self.pick(JOINS)), relation.text, "ON", on)
                text = f"({text})" if self.chance(0.2) else text
            relations.append(relation)
        if self.chance(0.08):
            lateral = f"LATERAL (SELECT {self.column(relations[-1])} AS n) {self.alias()}"
            text = self.words(text, ",", lateral)
        if self.chance(0.15):
            view = f"explode(map('a', {self.column(relations[0])})) {self.alias()} AS k, v"
            text = self.words(
                text, self.key(self.pick(["LATERAL VIEW", "LATERAL VIEW OUTER"])), view
            )
        return text, relations

    def condition(self, depth, ctes, relations):
        relation = self.pick(relations)
        kind = self.random.random()
        if depth > 0 and kind < 0.2:
            return f"{self.column(relation)} {self.key('IN')}({self.query(depth - 1, ctes)})"
        if depth > 0 and kind < 0.35 and relation.name != "orders":
            # The inner tables' own columns `shop` and `orders` would hide such a qualifier.
            outer = self.pick([parts for parts in relation.qualifiers if parts[0] != "shop"])
            source, inner = self.from_clause(0, ctes, relations)
            match = f"{self.column(inner[0])} = {self.name(*outer, 'id')}"
            return f"{self.key('NOT EXISTS')}(SELECT 1 FROM {source} WHERE {match})"
        if depth > 0 and kind < 0.45:
            return f"((SELECT max(id) FROM ({self.query(depth - 1, ctes)})) + 1) > 0"
        if relation.is_table and len(relations) == 1 and kind < 0.75:
            lookalikes = ["shop.orders", "orders.tag", "from", "extract(DAY FROM d)", "m['a']"]
            if relation.name != "items":
                lookalikes.append("shop.items.tag")
            return f"{self.pick(lookalikes)} > 0"
        if relation.is_table and kind < 0.85:
            return f"{self.column(relation, 'shop', 'orders')} = {self.column(relation, 'from')}"
        return f"({self.pick(DECOYS)}) IS NOT NULL"

    def select(self, depth, ctes):
        source, relations = self.from_clause(depth, ctes, [])
        value = self.column(self.pick(relations))
        head = self.words(self.key(self.pick(["SELECT", "SELECT DISTINCT"])), value, "AS id")
        source = self.words(self.key("FROM"), source)
        where = self.words(self.key("WHERE"), self.condition(depth, ctes, relations))
        where = where if self.chance(0.7) else ""
        if self.chance(0.06):
            return self.words(source, where and "|>", where, "|>", head)
        if self.chance(0.06):
            return self.words(source, head, where)
        group = self.words(self.key("GROUP BY"), value, ",", "id + 1") * (len(relations) == 1)
        return self.words(head, source, where, group if self.chance(0.15) else "")

    def with_clause(self, depth, ctes):
        definitions = []
        for name in self.random.sample(["orders", "items", "c", "order"], self.pick([1, 2])):
            body = f"({self.query(depth - 1, ctes)})"
            definitions.append(self.words(self.name(name), self.pick(["AS", "(id) AS", ""]), body))
            ctes = ctes | {name}
        return self.words(self.key("WITH"), ", ".join(definitions)), ctes

    def query(self, depth, ctes=frozenset()):
        prefix = ""
        if depth > 0 and self.chance(0.25):
            prefix, ctes = self.with_clause(depth, ctes)
        if self.chance(0.05):
            return f"{prefix}SELECT id FROM (TABLE {self.table_name(ctes)[0]})"
        if depth == 0 or self.chance(0.8):
            return prefix + self.select(depth, ctes)
        sides = [self.select(depth - 1, ctes) for _ in range(2)]
        bare = [side.lower().startswith("select") and self.chance(0.5) for side in sides]
        left, right = (side if ok else f"({side})" for side, ok in zip(sides, bare, strict=True))
        text = self.words(left, self.key(self.pick(SET_OPERATORS)), right)
        # `name (query) (query)` would read as a list of columns.
        return (prefix + f"SELECT id FROM ({text})") if prefix else text + "ORDER BY id, 1 LIMIT 5"


def generate(seed):
    generator = Generator(seed)
    return generator.query(generator.pick([0, 0, 1, 1, 1, 2]))
