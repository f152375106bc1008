"""The errors that more than one module raises, worded as Spark and Databricks word them."""

from ..engine import SqlError

Name = tuple[str, ...]  # lower case: (catalog,), (catalog, schema) or (catalog, schema, table)


def quoted(name: Name) -> str:
    return ".".join("`" + part.replace("`", "``") + "`" for part in name)


def dotted(name: Name) -> str:
    return ".".join(name)


def error(error_class: str, sqlstate: str, text: str) -> SqlError:
    return SqlError(error_class, sqlstate, f"[{error_class}] {text} SQLSTATE: {sqlstate}")


def syntax(near: str) -> SqlError:
    place = f"'{near}'" if near else "end of input"
    return error("PARSE_SYNTAX_ERROR", "42601", f"Syntax error at or near {place}.")


def not_understood(what: str) -> SqlError:
    return error("UNSUPPORTED_FEATURE", "0A000", f"The memory engine does not model {what}.")


def not_found(name: Name) -> SqlError:
    if len(name) == 1:
        return error("NO_SUCH_CATALOG_EXCEPTION", "42704", f"Catalog '{name[0]}' was not found.")
    if len(name) == 2:
        return error("SCHEMA_NOT_FOUND", "42704", f"The schema {quoted(name)} cannot be found.")
    text = f"The table or view {quoted(name)} cannot be found."
    return error("TABLE_OR_VIEW_NOT_FOUND", "42P01", text)


def already_exists(name: Name) -> SqlError:
    error_class, sqlstate, noun = {
        1: ("CATALOG_ALREADY_EXISTS", "42710", "catalog"),
        2: ("SCHEMA_ALREADY_EXISTS", "42P06", "schema"),
        3: ("TABLE_OR_VIEW_ALREADY_EXISTS", "42P07", "table or view"),
    }[len(name)]
    text = f"Cannot create {noun} {quoted(name)} because it already exists."
    return error(error_class, sqlstate, text)


def not_in_unity(text: str) -> SqlError:
    return error("UC_COMMAND_NOT_SUPPORTED.WITHOUT_RECOMMENDATION", "0AKUC", text)


def not_a_table(name: Name, verb: str) -> SqlError:
    text = f"'{verb}' expects a table but {quoted(name)} is a view."
    return error("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "42809", text)


def unknown_column(column: str) -> SqlError:
    text = f"A column, variable, or function parameter with name `{column}` cannot be resolved."
    return error("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "42703", text)


def unknown_version(version: int, latest: int) -> SqlError:
    text = f"Cannot time travel Delta table to version {version}. "
    return error("DELTA_VERSION_NOT_FOUND", "22003", f"{text}Available versions: [0, {latest}].")


def cannot_clone(name: Name) -> SqlError:
    text = f"Unsupported clone source {quoted(name)}: it is not Delta."
    return error("DELTA_CLONE_UNSUPPORTED_SOURCE", "0AKDC", text)


def no_delta_log(name: Name) -> SqlError:
    return error("DELTA_TABLE_NOT_FOUND", "42P01", f"Delta table {quoted(name)} doesn't exist.")


def missing_file(file: str) -> SqlError:
    text = f"Encountered error while reading file {file}. File does not exist."
    return error("FAILED_READ_FILE.FILE_NOT_EXIST", "KD001", text)


def canceled() -> SqlError:
    return error("QUERY_CANCELED", "HY008", "The query was canceled.")
