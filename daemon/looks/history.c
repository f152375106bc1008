#include "daemon/looks/history.h"

#include "daemon/dialect/history.h"
#include "daemon/dialect/sql.h"

/* More commits than the second number would not fit a reply, and count as a gap. */
enum { COMMITS_AT_FIRST = 100, COMMITS_AT_MOST = 20000 };

typedef struct {
    int64_t commits; /* to read at the second try; 0 at the first */
} Depth;

static const RecordType depth_type = {
    .name = "history_depth", .size = sizeof(Depth), .fields = FIELDS(FIELD(Depth, commits, COUNT))};

Verdict run_history(Task *task, Action *action, const TableName *table)
{
    const Depth *depth = task_record(task, &depth_type);
    return run_sql(action, sql_format("DESCRIBE HISTORY %T LIMIT %i", table,
                                      depth->commits ?: (int64_t)COMMITS_AT_FIRST));
}

Verdict plan_source_history(Task *task, Action *action)
{
    TableName source = object_source(task->object);
    return run_history(task, action, &source);
}

bool history_falls_short(Task *task, const Rows *history, int64_t version)
{
    Depth *depth = task_record(task, &depth_type);
    bool falls_short = !depth->commits && version >= 0 && rows_count(history) == COMMITS_AT_FIRST &&
                       !history_covers(history, version);
    depth->commits = falls_short ? CLAMP(history_latest(history) - version + COMMITS_AT_FIRST, 1,
                                         COMMITS_AT_MOST)
                                 : 0;
    return falls_short;
}

/* Only the newest version may be older than `delta.deletedFileRetentionDuration`. So one commit is
 * enough to end the pin on a table that had been idle. */
bool pinned_version_has_lapsed(const Task *task)
{
    return text_any(task->row.failure.message, text_mentions,
                    TEXT_LIST("DELTA_VERSION_NOT_FOUND", "DELTA_TRUNCATED_TRANSACTION_LOG",
                              "BEYOND_DELETED_FILE_RETENTION", "Cannot time travel beyond"));
}
