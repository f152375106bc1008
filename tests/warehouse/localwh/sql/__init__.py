"""SQL execution: what both engines imitate of Databricks, and the engines themselves."""
