/* Making a managed Hive table external, which SQL cannot do. */
#pragma once

#include "daemon/base/object.h"

/* Python for a cluster. It moves no files, and does nothing to a table that is external. */
char *convert_program(const TableName *table);
