"""A small estate on local Spark, for `make demo` and `make sandbox`."""
