"""Turns a statement into a Command: its verb, its names and the clauses that are imitated."""

from collections.abc import Callable
from contextlib import suppress

from ..engine import SqlError
from . import definitions, errors
from .command import ANY_FILE, HIVE, Command, Field, Function, Ref
from .errors import Name
from .lexer import Cursor, tokenize
from .references import find_tables, read_name, read_table

_SECURABLES = {"CATALOG": 1, "SCHEMA": 2, "DATABASE": 2, "TABLE": 3, "VIEW": 3}
_CHARACTERISTICS = (
    *("LANGUAGE SQL", "DETERMINISTIC", "NOT DETERMINISTIC", "COMMENT"),
    *("CONTAINS SQL", "READS SQL DATA"),
)
# Spark does not know these, so a fault in them is never left for it to judge.
_IMITATED = ("GRANT", "DENY", "REVOKE", "SHOW GRANTS", "SYNC", "DEEP CLONE", "OWNER", "USE")


class _Parser(Cursor):
    def __init__(self, command: Command) -> None:
        super().__init__(command.tokens)
        self.command = command
        self.definition = command.definition

    def flag(self, *phrases: str) -> str:
        phrase = self.one_of(*phrases)
        self.command.flags.add(phrase)
        return phrase

    def target(self, length: int = 3) -> None:
        self.command.target = read_name(self, self.command.scope, length)

    def rest(self, table_first: bool = False) -> None:
        """Takes what is left, and the tables in it."""
        self.command.reads = find_tables(self.tokens, self.at, self.command.scope, table_first)
        self.at = len(self.tokens) - 1

    def query(self) -> None:
        self.command.query = self.at
        self.rest()

    def select(self) -> None:
        self.at = 0
        self.query()

    def show_in(self, length: int) -> None:
        self.command.target = Ref(self.command.scope[:length], spelled=0)
        if self.one_of("IN", "FROM"):
            self.target(length)
        self.pattern()

    def pattern(self) -> None:
        if self.accept("LIKE") or self.token.kind == "string":
            self.command.words = [self.string()]

    def show_properties(self) -> None:
        self.target()
        if self.token.key == "(":
            self.command.words = self.listed(definitions.property_key)

    def describe(self) -> None:
        self.accept("TABLE")
        if self.one_of("EXTENDED", "FORMATTED"):
            self.command.flags.add("EXTENDED")
        self.target()
        if self.accept("PARTITION"):
            self.command.words = [definitions.partition_spec(self)]
        self.flag("AS JSON")

    def create_location(self) -> None:
        self.flag("IF NOT EXISTS")
        self.command.words = [self.identifier().lower()]
        self.expect("URL")
        self.definition.location = self.string()
        self.expect("WITH ( STORAGE CREDENTIAL")
        self.identifier()
        self.expect(")")

    def describe_schema(self) -> None:
        self.flag("EXTENDED")
        self.target(2)

    def history(self) -> None:
        self.target()
        if self.accept("LIMIT"):
            self.command.limit = self.integer()

    def create_namespace(self, length: int) -> None:
        self.flag("IF NOT EXISTS")
        self.target(length)
        definitions.clauses(self, self.definition)

    def create_table(self) -> None:
        self.flag("IF NOT EXISTS")
        self.target()
        if how := self.one_of("LIKE", "DEEP CLONE", "CLONE", "SHALLOW CLONE"):
            self.command.verb = {"LIKE": "CREATE LIKE", "CLONE": "DEEP CLONE"}.get(how, how)
            self.command.other = read_table(self, self.command.scope)
            if {"OR REPLACE", "IF NOT EXISTS"} <= self.command.flags:
                raise errors.syntax("IF")
            only = () if how == "LIKE" else ("TBLPROPERTIES", "LOCATION")
            definitions.clauses(self, self.definition, *only)
            return
        if self.token.key == "(":
            self.columns()
        definitions.clauses(self, self.definition)
        if self.accept("AS") or self.token.key in ("SELECT", "WITH"):
            self.query()

    def columns(self) -> None:
        first = self.at
        try:
            self.definition.columns = self.listed(definitions.column)
        except SqlError:
            self.at = first
            self.skip()
            self.command.understood = False

    def create_view(self) -> None:
        self.create_table()
        if self.command.query is None:
            raise errors.syntax(self.token.text)

    def routine(self) -> None:
        self.flag("EXTENDED", "IF EXISTS")
        ref = self.command.target = read_name(self, self.command.scope)
        ref.name = (*ref.name[:2], f"{ref.name[2]}()")

    def create_function(self) -> None:
        self.routine()
        function = self.command.function = Function()
        if self.accept("AS"):
            function.jar_class = self.string()
            self.rest()
            return
        function.parameters = [] if self.accept("( )") else self.listed(definitions.column)
        if self.accept("RETURNS TABLE"):
            function.columns = self.listed(definitions.column)
        else:
            self.expect("RETURNS")
            function.returns = definitions.data_type(self)
        while word := self.one_of(*_CHARACTERISTICS):
            function.deterministic &= word != "NOT DETERMINISTIC"
            function.comment = self.string() if word == "COMMENT" else function.comment
        self.expect("RETURN")
        self.query()
        function.body = self.command.query_text

    def alter_function(self) -> None:
        self.routine()
        self.expect("OWNER TO")
        self.command.grantee = self.identifier()

    def drop(self, length: int) -> None:
        self.flag("IF EXISTS")
        self.target(length)
        self.flag("CASCADE", "RESTRICT", "PURGE")

    def alter(self, length: int) -> None:
        self.target(length)
        if self.accept("OWNER TO"):
            self.command.verb = "OWNER"
            self.command.grantee = self.identifier()
        elif self.one_of("SET TBLPROPERTIES", "SET DBPROPERTIES", "SET PROPERTIES"):
            self.command.verb = "SET PROPERTIES"
            self.definition.properties = definitions.properties(self)
        elif self.accept("UNSET TBLPROPERTIES"):
            self.command.verb = "UNSET PROPERTIES"
            self.flag("IF EXISTS")
            self.command.words = self.listed(definitions.property_key)
        elif self.accept("RENAME TO"):
            self.command.verb = "RENAME"
            self.command.other = read_name(self, self.command.name[:2])
        elif self.accept("AS"):
            self.command.verb = "ALTER VIEW"
            self.query()
        else:
            self.alter_layout()

    def alter_layout(self) -> None:
        if self.one_of("ALTER COLUMN", "CHANGE COLUMN"):
            name = self.identifier()
            self.expect("COMMENT")
            self.definition.columns = [Field(name, comment=self.string())]
            self.command.verb = "COMMENT COLUMN"
        elif self.one_of("ADD COLUMNS", "ADD COLUMN"):
            many = self.token.key == "("
            column = definitions.column
            self.definition.columns = self.listed(column) if many else [column(self)]
            self.command.verb = "ADD COLUMNS"
        elif self.accept("ADD CONSTRAINT"):
            key = f"delta.constraints.{self.identifier().lower()}"
            self.expect("CHECK")
            start = self.token.end
            self.skip()
            self.definition.properties = {key: self.command.sql[start : self.token.start - 1]}
            self.command.verb = "ADD CONSTRAINT"
        elif self.accept("DROP CONSTRAINT"):
            self.flag("IF EXISTS")
            self.command.words = [f"delta.constraints.{self.identifier().lower()}"]
            self.command.verb = "DROP CONSTRAINT"
        elif verb := self.one_of("ADD PARTITION", "DROP PARTITION"):
            self.command.words = [definitions.partition_spec(self)]
            definitions.clauses(self, self.definition)
            self.command.verb = verb
        elif self.accept("PARTITION"):
            old = definitions.partition_spec(self)
            self.expect("RENAME TO PARTITION")
            self.command.words = [old, definitions.partition_spec(self)]
            self.command.verb = "RENAME PARTITION"
        else:
            self.expect("SET LOCATION")
            self.definition.location = self.string()
            self.command.verb = "SET LOCATION"

    def comment(self, length: int) -> None:
        self.target(length)
        self.expect("IS")
        self.definition.comment = None if self.accept("NULL") else self.string()

    def insert(self) -> None:
        self.accept("TABLE")
        self.target()
        if self.accept("PARTITION"):
            self.insert_partition()
        if self.token.key == "(" and self.tokens[self.at + 1].key not in ("SELECT", "WITH"):
            self.command.words = self.listed(Cursor.identifier)
        self.flag("BY NAME")
        if self.accept("REPLACE WHERE"):
            start = self.token.start
            while self.token.key not in ("SELECT", "WITH", "VALUES"):
                self.skip()
            self.command.predicate = self.command.sql[start : self.token.start].strip()
        self.query()

    def insert_partition(self) -> None:
        first = self.at
        self.command.flags.add("SOME COLUMNS")
        self.skip()
        signs = [token.key for token in self.tokens[first : self.at]]
        if signs.count("=") == signs.count(",") + 1:
            with suppress(SqlError):
                self.command.partition = definitions.partition_spec(Cursor(self.tokens, first))

    def change_rows(self) -> None:
        self.target()
        if not self.done:
            self.command.flags.add("SOME ROWS")
        self.rest()

    def merge(self) -> None:
        self.target()
        while not self.accept("USING"):
            self.take()
        self.rest(table_first=True)

    def analyze(self) -> None:
        self.target()
        self.expect("COMPUTE STATISTICS")
        self.flag("NOSCAN")

    def securable(self) -> None:
        if self.accept("ANY FILE"):
            self.command.target = Ref(ANY_FILE)
        elif self.accept("FUNCTION"):
            self.routine()
        elif (kind := self.one_of(*_SECURABLES)) == "CATALOG" and (
            self.done or self.token.key in ("TO", "FROM")
        ):
            self.command.target = Ref((HIVE,))
        else:
            self.target(_SECURABLES.get(kind, 3))

    def grant(self, preposition: str) -> None:
        words = [self.identifier()]
        while not self.accept("ON"):
            if self.accept(","):
                words.append(self.identifier())
            else:
                words[-1] += " " + self.identifier()
        self.command.words = [word.upper() for word in words]
        self.securable()
        self.expect(preposition)
        self.command.grantee = self.identifier()

    def show_grants(self) -> None:
        if not self.accept("ON"):
            self.command.grantee = self.identifier()
            self.expect("ON")
        self.securable()

    def show_groups(self) -> None:
        self.command.grantee = self.identifier()

    def sync(self) -> None:
        self.target()
        self.flag("AS EXTERNAL")
        self.expect("FROM")
        self.command.other = read_name(self, self.command.scope)
        self.flag("DRY RUN")


_Rule = Callable[[_Parser], None]
# The words that a statement starts with, its verb, and how the rest is read. The first match wins.
_GRAMMAR: list[tuple[str, str, _Rule]] = [
    ("SELECT|WITH|VALUES|FROM|TABLE|(", "SELECT", _Parser.select),
    ("SHOW CATALOGS", "SHOW CATALOGS", _Parser.pattern),
    ("SHOW EXTERNAL LOCATIONS", "SHOW LOCATIONS", lambda _: None),
    ("CREATE EXTERNAL LOCATION", "CREATE LOCATION", _Parser.create_location),
    ("SHOW SCHEMAS|SHOW DATABASES", "SHOW SCHEMAS", lambda p: p.show_in(1)),
    ("SHOW TABLES", "SHOW TABLES", lambda p: p.show_in(2)),
    ("SHOW VIEWS", "SHOW VIEWS", lambda p: p.show_in(2)),
    ("SHOW TABLE EXTENDED", "SHOW TABLE EXTENDED", lambda p: p.show_in(2)),
    ("SHOW TBLPROPERTIES", "SHOW TBLPROPERTIES", _Parser.show_properties),
    ("SHOW PARTITIONS", "SHOW PARTITIONS", _Parser.target),
    ("SHOW CREATE TABLE", "SHOW CREATE TABLE", _Parser.target),
    ("SHOW COLUMNS IN|SHOW COLUMNS FROM", "SHOW COLUMNS", _Parser.target),
    ("SHOW GRANTS|SHOW GRANT", "SHOW GRANTS", _Parser.show_grants),
    ("SHOW GROUPS WITH USER|SHOW GROUPS WITH GROUP", "SHOW GROUPS", _Parser.show_groups),
    ("DESCRIBE CATALOG", "DESCRIBE CATALOG", lambda p: p.target(1)),
    ("DESCRIBE SCHEMA|DESCRIBE DATABASE", "DESCRIBE SCHEMA", _Parser.describe_schema),
    ("DESCRIBE DETAIL", "DESCRIBE DETAIL", _Parser.target),
    ("DESCRIBE HISTORY", "DESCRIBE HISTORY", _Parser.history),
    ("DESCRIBE QUERY", "DESCRIBE QUERY", _Parser.query),
    ("DESCRIBE FUNCTION", "DESCRIBE FUNCTION", _Parser.routine),
    ("SHOW USER FUNCTIONS", "SHOW FUNCTIONS", lambda p: p.show_in(2)),
    ("CREATE FUNCTION|CREATE OR REPLACE FUNCTION", "CREATE FUNCTION", _Parser.create_function),
    ("ALTER FUNCTION", "OWNER", _Parser.alter_function),
    ("DROP FUNCTION", "DROP FUNCTION", _Parser.routine),
    ("DESCRIBE", "DESCRIBE", _Parser.describe),
    ("CREATE CATALOG", "CREATE CATALOG", lambda p: p.create_namespace(1)),
    ("CREATE SCHEMA|CREATE DATABASE", "CREATE SCHEMA", lambda p: p.create_namespace(2)),
    (
        "CREATE TABLE|CREATE EXTERNAL TABLE|CREATE OR REPLACE TABLE|REPLACE TABLE",
        "CREATE TABLE",
        _Parser.create_table,
    ),
    ("CREATE VIEW|CREATE OR REPLACE VIEW", "CREATE VIEW", _Parser.create_view),
    ("DROP CATALOG", "DROP CATALOG", lambda p: p.drop(1)),
    ("DROP SCHEMA|DROP DATABASE", "DROP SCHEMA", lambda p: p.drop(2)),
    ("DROP TABLE|DROP VIEW", "DROP", lambda p: p.drop(3)),
    ("ALTER CATALOG", "ALTER", lambda p: p.alter(1)),
    ("ALTER SCHEMA|ALTER DATABASE", "ALTER", lambda p: p.alter(2)),
    ("ALTER TABLE|ALTER VIEW", "ALTER", lambda p: p.alter(3)),
    ("COMMENT ON SCHEMA|COMMENT ON DATABASE", "COMMENT", lambda p: p.comment(2)),
    ("COMMENT ON TABLE|COMMENT ON VIEW", "COMMENT", lambda p: p.comment(3)),
    ("INSERT INTO|INSERT OVERWRITE", "INSERT", _Parser.insert),
    ("UPDATE", "UPDATE", _Parser.change_rows),
    ("DELETE FROM", "DELETE", _Parser.change_rows),
    ("TRUNCATE TABLE", "TRUNCATE", _Parser.target),
    ("MERGE INTO", "MERGE", _Parser.merge),
    ("ANALYZE TABLE", "ANALYZE", _Parser.analyze),
    ("OPTIMIZE", "OPTIMIZE", _Parser.target),
    ("VACUUM", "VACUUM", _Parser.target),
    ("RESTORE TABLE|RESTORE", "RESTORE", _Parser.target),
    ("MSCK REPAIR TABLE|REPAIR TABLE", "REPAIR", _Parser.target),
    ("REFRESH TABLE", "REFRESH", _Parser.target),
    ("GRANT", "GRANT", lambda p: p.grant("TO")),
    ("DENY", "DENY", lambda p: p.grant("TO")),
    ("REVOKE", "REVOKE", lambda p: p.grant("FROM")),
    ("SYNC TABLE", "SYNC", _Parser.sync),
    ("USE CATALOG|SET CATALOG", "USE", lambda p: p.target(1)),
    ("USE SCHEMA|USE DATABASE|USE", "USE", lambda p: p.target(2)),
    ("SET", "SET", _Parser.rest),
]
_RULES: dict[str, list[tuple[str, str, _Rule]]] = {}
for _openings, _verb, _rule in _GRAMMAR:
    for _opening in _openings.split("|"):
        _RULES.setdefault(_opening.split()[0], []).append((_opening, _verb, _rule))
_FLAG_OF = {"REPLACE": "OR REPLACE", "VIEW": "VIEW", "OVERWRITE": "OVERWRITE"}


def parse(sql: str, scope: Name, principal: str) -> Command:
    tokens = tokenize(sql)
    if tokens[0].key == "DESC":
        tokens[0] = tokens[0]._replace(key="DESCRIBE")
    if any(token.key == ";" for token in tokens):
        raise errors.syntax(";")
    command = Command(sql, tokens, scope, principal)
    parser = _Parser(command)
    try:
        _read(parser)
    except SqlError as failure:
        if command.verb in _IMITATED or failure.error_class != "PARSE_SYNTAX_ERROR":
            raise
        command.understood = False
        parser.rest()
    return command


def _read(parser: _Parser) -> None:
    for opening, verb, rule in _RULES.get(parser.token.key, ()):
        if parser.accept(opening):
            parser.command.verb = verb
            parser.command.flags = {_FLAG_OF[word] for word in opening.split() if word in _FLAG_OF}
            rule(parser)
            break
    parser.expect_end()
