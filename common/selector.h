/* One selector: `db`, `db.table`, or a glob of either. */
#pragma once

#include <glib.h>

/* The selector in lower case, without backticks, padding or a leading `hive_metastore.`. */
char *selector_clean(const char *text, GError **error);

/* The selector that matches the stored name `db.table` and nothing else, or NULL if none does. */
char *selector_exact(const char *name);
