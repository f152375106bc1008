"""A local stand-in for a Databricks workspace: its HTTP APIs over a SQL engine."""
