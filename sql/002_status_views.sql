-- The four views that monitoring reads. Their names and columns are public.

-- One row for each entry of `upgrade_messages`.
CREATE VIEW messages AS
SELECT name AS database, NULL AS name, error_step AS step, error_code AS code, error AS message,
       error_hint AS hint, error_statement_id AS statement_id, error_at AS at
FROM source_databases WHERE error_code IS NOT NULL
UNION ALL
SELECT database, name, error_step, error_code, error, error_hint, error_statement_id, error_at
FROM objects
WHERE error_code IS NOT NULL AND (enqueued OR state NOT IN ('too_large', 'manual', 'waiting'));

-- A database's objects, skipped ones aside. It carries the database's own columns too, since SQLite
-- would build a temporary table for each query that joined it.
CREATE VIEW database_counts AS
SELECT d.name AS database,
       d.listed_at, d.target_catalog, d.target_schema, d.skipped, d.ucx_skip, d.enqueued, d.error_code,
       coalesce(sum(t.objects), 0) AS listed,
       coalesce(sum(t.objects) FILTER (WHERE t.state != 'skipped'), 0) AS objects,
       coalesce(sum(t.objects) FILTER (WHERE t.state IN ('done', 'adopted')), 0) AS done,
       coalesce(sum(t.objects) FILTER (WHERE t.state = 'failed'), 0) AS failed,
       coalesce(sum(t.objects) FILTER (WHERE t.state != 'skipped' AND t.class = 'view'), 0) AS views,
       coalesce(sum(t.objects) FILTER (WHERE t.state != 'skipped' AND t.class = 'in_place'), 0) AS in_place,
       coalesce(sum(t.objects) FILTER (WHERE t.state != 'skipped' AND t.class = 'copy'), 0) AS copied,
       coalesce(sum(t.objects) FILTER (WHERE t.state != 'skipped' AND t.class = 'manual'), 0) AS manual,
       coalesce(sum(t.objects) FILTER (WHERE t.state != 'skipped' AND t.class = 'unknown'), 0) AS unknown,
       coalesce(sum(t.bytes) FILTER (WHERE t.state NOT IN ('skipped', 'done', 'adopted')), 0) AS bytes_left
FROM source_databases d LEFT JOIN tallies t ON t.database = d.name
GROUP BY d.name;

CREATE VIEW databases AS
SELECT c.database,
       CASE WHEN c.listed_at IS NULL OR c.unknown > 0 THEN NULL
            WHEN c.copied + c.manual = 0 THEN 1
            WHEN c.in_place + c.manual = 0 THEN 2
            WHEN c.in_place + c.copied = 0 THEN 0
            ELSE 3 END AS upgrade_assessment,
       c.target_catalog,
       c.target_schema AS target_database,
       (SELECT value FROM meta WHERE key = 'workspace_id') AS workspace_id,
       c.views > 0 AS views,
       CASE WHEN c.objects = 0 AND (c.listed > 0 OR c.skipped OR c.ucx_skip) THEN 0
            WHEN c.done = c.objects AND (c.objects > 0 OR (c.enqueued AND c.error_code IS NULL)) THEN 3
            WHEN c.done > 0 THEN 2
            WHEN c.failed > 0 OR c.error_code IS NOT NULL THEN 1
            ELSE 0 END AS upgrade_status,
       (SELECT json_group_array(json_object(
                   'table', m.name, 'step', m.step, 'code', m.code, 'message', m.message,
                   'hint', m.hint, 'statement_id', m.statement_id, 'at', m.at))
        FROM messages m WHERE m.database = c.database) AS upgrade_messages,
       c.objects,
       c.done AS objects_done,
       c.failed AS objects_failed,
       c.bytes_left,
       c.target_schema AS target_datbase
FROM database_counts c;

CREATE VIEW tables AS
SELECT o.database, o.name, o.kind, o.format, o.size_bytes, o.workstream, o.strategy,
       o.target_catalog || '.' || o.target_schema || '.' || o.target_name AS target,
       o.state, o.state_since,
       (SELECT t.flow || coalesce(': ' || t.step, '') FROM tasks t WHERE t.object_id = o.id) AS activity,
       o.attempts, o.source_rows, o.target_rows, o.verified_at, o.error_code, o.error, o.warnings,
       o.cutover, o.purge_after
FROM objects o;

CREATE VIEW events AS
SELECT id, at, database, name, step, outcome, statement_id, user, detail FROM event_log;

CREATE VIEW service AS
SELECT (SELECT value FROM meta WHERE key = 'version') AS version,
       (SELECT value FROM meta WHERE key = 'heartbeat_at') AS heartbeat_at,
       (SELECT value FROM meta WHERE key = 'progress_at') AS progress_at,
       (SELECT value FROM meta WHERE key = 'paused_reason') AS paused_reason;
