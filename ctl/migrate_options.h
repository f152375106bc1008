/* The options that `plan`, `enqueue` and `retry` share. */
#pragma once

#define OPTION_ANY_SIZE                                         \
    {                                                           \
        "any-size", NULL, "Copy tables over max_table_size too" \
    }
#define OPTION_IGNORE_DENY                                                   \
    {                                                                        \
        "ignore-deny", NULL, "Grant even where a DENY of the source is lost" \
    }
#define MIGRATE_OPTIONS                                                                    \
    {"create-catalogs", NULL, "Create target catalogs that are missing"},                  \
        {"location", "URL", "Their managed location, where the metastore has no root"},    \
        {"copy", NULL, "Copy external tables instead of syncing them"},                    \
        {"convert", NULL, "Make managed tables external and sync them; needs cluster_id"}, \
        OPTION_ANY_SIZE, OPTION_IGNORE_DENY
