"""The table properties that Spark and Delta refuse."""

from collections.abc import Iterable

from . import errors

_RESERVED = ("owner", "location", "provider", "external")
_DELTA_SETTINGS = {
    *("appendonly", "autooptimize.autocompact", "autooptimize.optimizewrite", "checkpointinterval"),
    *("checkpoint.writestatsasjson", "checkpoint.writestatsasstruct", "checkpointpolicy"),
    *("columnmapping.mode", "dataskippingnumindexedcols", "dataskippingstatscolumns"),
    *("deletedfileretentionduration", "enablechangedatafeed", "enabledeletionvectors"),
    *("enableexpiredlogcleanup", "enableincommittimestamps", "enablerowtracking"),
    *("enabletypewidening", "isolationlevel", "logretentionduration", "minreaderversion"),
    *("minwriterversion", "randomizefileprefixes", "randomprefixlength", "targetfilesize"),
    *("settransactionretentionduration", "tunefilesizesforrewrites"),
}


def check_properties(keys: Iterable[str], delta: bool) -> None:
    for key in keys:
        if key in _RESERVED:
            text = f"{key} is a reserved table property."
            raise errors.error("UNSUPPORTED_FEATURE.SET_TABLE_PROPERTY", "0A000", text)
        setting = key.lower().removeprefix("delta.")
        known = setting in _DELTA_SETTINGS or setting.startswith("feature.")
        if delta and key.lower().startswith("delta.") and not known:
            text = f"Unknown configuration was specified: {key}"
            raise errors.error("DELTA_UNKNOWN_CONFIGURATION", "F0000", text)
