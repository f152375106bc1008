/* Statements about grants and owners, in both catalogs, and their replies. */
#pragma once

#include "daemon/base/object.h"
#include "daemon/base/rows.h"

/* A table, view or function, or what holds it. The numbers are stored. */
typedef enum { LEVEL_TABLE, LEVEL_SCHEMA, LEVEL_CATALOG, LEVEL_COUNT } Level;
extern const EnumNames level_names;

#define EVERYONE "users" /* the workspace's group of all users */
#define DENIED "DENIED_" /* SHOW GRANTS puts it before a denied action */

char *sql_show_grants(Level level, const TableName *name);

/* A statement that names the owner, and its reply. NULL if it names none. */
char *sql_describe_owner(Level level, const TableName *name);
const char *owner_parse(const Rows *rows);

/* Lists the groups that it is in, directly or not, in the column `name`. */
char *sql_show_groups(const char *principal);
/* By its name: a user's is an address, and a service principal's a UUID. */
bool principal_is_group(const char *principal);

/* `privileges` is SQL, such as "SELECT, MODIFY". */
char *sql_grant(const char *privileges, Level level, const TableName *name, const char *principal);
char *sql_revoke(const char *privileges, Level level, const TableName *name, const char *principal);
char *sql_deny(const char *privilege, const TableName *name, const char *principal);
char *sql_set_owner(Kind kind, const TableName *name, const char *principal);

/* The reply to SHOW GRANTS as [{principal, action, on}], `on` being a level's name. Rows about
 * files and anonymous functions are left out. */
cJSON *access_parse(const Rows *rows);
void access_add(cJSON *rows, const char *principal, const char *action, Level level);
Level access_level(const cJSON *row);

/* Actions match whether written with spaces or with underscores. */
bool access_has(const cJSON *rows, const char *principal, const char *action, Level level);

/* The same question, for asking it many times. */
typedef struct AccessSet AccessSet;
AccessSet *access_set_new(const cJSON *rows);
void access_set_free(AccessSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AccessSet, access_set_free)
bool access_set_has(const AccessSet *set, const char *principal, const char *action, Level level);
bool access_set_has_row(const AccessSet *set, const cJSON *row);
void access_set_add_row(AccessSet *set, const cJSON *row);

/* Whether everyone is denied MODIFY on the table itself, as by a cutover's lock. */
bool access_denies_writes(const cJSON *rows);

/* The table's own owner; NULL if it has none. */
const char *access_owner(const cJSON *rows);

/* The table, its schema or its catalog, unquoted. */
char *level_text(Level level, const TableName *name);
