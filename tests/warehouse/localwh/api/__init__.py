"""Databricks' HTTP APIs, one module each."""
