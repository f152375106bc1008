"""The engine for fault tests and scale: a table is a schema, a size, a count and a token."""
