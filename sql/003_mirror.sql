-- What `status_schema` still has to be told. See daemon/store/mirror.h.

-- One row while a schema is set, else none; with none, no change is tracked.
CREATE TABLE mirror (
    schema   TEXT NOT NULL,
    ready    INTEGER NOT NULL DEFAULT 0, -- its tables exist, and are Hoist's
    backfill INTEGER,                    -- objects after this id have not been queued yet
    stamp    INTEGER NOT NULL DEFAULT 0, -- of the latest batch: milliseconds since 1970
    failed   INTEGER NOT NULL DEFAULT 0, -- the latest round did
    stalled  INTEGER NOT NULL DEFAULT 0  -- and nothing has changed since
) STRICT;

-- Rows of `tables`, and with an empty name of `databases`, that changed. Oldest first, by rowid.
CREATE TABLE mirror_changes (
    database TEXT NOT NULL,
    name     TEXT NOT NULL,
    sending  INTEGER NOT NULL DEFAULT 0, -- it is in the batch in flight, and has not changed again
    UNIQUE (name, database)
) STRICT;
CREATE INDEX mirror_changes_sending ON mirror_changes (sending) WHERE sending;

-- Inserting here notes a change.
CREATE VIEW mirror_change (database, name) AS SELECT NULL, NULL WHERE 0;
CREATE TRIGGER mirror_note INSTEAD OF INSERT ON mirror_change BEGIN
    INSERT INTO mirror_changes (database, name) VALUES (new.database, new.name)
    ON CONFLICT DO UPDATE SET sending = 0 WHERE sending;
    UPDATE mirror SET stalled = 0 WHERE stalled;
END;

CREATE TRIGGER mirror_object_insert AFTER INSERT ON objects WHEN EXISTS (SELECT 1 FROM mirror) BEGIN
    INSERT INTO mirror_change VALUES (new.database, new.name), (new.database, '');
END;

CREATE TRIGGER mirror_object_update AFTER UPDATE ON objects
WHEN EXISTS (SELECT 1 FROM mirror) AND
    (old.kind, old.format, old.size_bytes, old.workstream, old.strategy, old.target_catalog,
     old.target_schema, old.target_name, old.state, old.state_since, old.attempts, old.source_rows,
     old.target_rows, old.verified_at, old.error_code, old.error, old.error_at, old.warnings,
     old.cutover, old.purge_after, old.enqueued) IS NOT
    (new.kind, new.format, new.size_bytes, new.workstream, new.strategy, new.target_catalog,
     new.target_schema, new.target_name, new.state, new.state_since, new.attempts, new.source_rows,
     new.target_rows, new.verified_at, new.error_code, new.error, new.error_at, new.warnings,
     new.cutover, new.purge_after, new.enqueued)
BEGIN
    INSERT INTO mirror_change VALUES (new.database, new.name), (new.database, '');
END;

CREATE TRIGGER mirror_object_delete AFTER DELETE ON objects WHEN EXISTS (SELECT 1 FROM mirror) BEGIN
    INSERT INTO mirror_change VALUES (old.database, old.name), (old.database, '');
END;

-- An object's task is its `activity`.
CREATE TRIGGER mirror_task_insert AFTER INSERT ON tasks WHEN EXISTS (SELECT 1 FROM mirror) BEGIN
    INSERT INTO mirror_change SELECT database, name FROM objects WHERE id = new.object_id;
END;

CREATE TRIGGER mirror_task_update AFTER UPDATE ON tasks
WHEN EXISTS (SELECT 1 FROM mirror) AND (old.flow, old.step) IS NOT (new.flow, new.step) BEGIN
    INSERT INTO mirror_change SELECT database, name FROM objects WHERE id = new.object_id;
END;

CREATE TRIGGER mirror_task_delete AFTER DELETE ON tasks WHEN EXISTS (SELECT 1 FROM mirror) BEGIN
    INSERT INTO mirror_change SELECT database, name FROM objects WHERE id = old.object_id;
END;

CREATE TRIGGER mirror_database_insert AFTER INSERT ON source_databases
WHEN EXISTS (SELECT 1 FROM mirror) BEGIN
    INSERT INTO mirror_change VALUES (new.name, '');
END;

CREATE TRIGGER mirror_database_update AFTER UPDATE ON source_databases
WHEN EXISTS (SELECT 1 FROM mirror) AND
    (old.target_catalog, old.target_schema, old.skipped, old.ucx_skip, old.enqueued,
     old.listed_at IS NULL, old.error_code, old.error, old.error_at) IS NOT
    (new.target_catalog, new.target_schema, new.skipped, new.ucx_skip, new.enqueued,
     new.listed_at IS NULL, new.error_code, new.error, new.error_at)
BEGIN
    INSERT INTO mirror_change VALUES (new.name, '');
END;

CREATE TRIGGER mirror_database_delete AFTER DELETE ON source_databases
WHEN EXISTS (SELECT 1 FROM mirror) BEGIN
    INSERT INTO mirror_change VALUES (old.name, '');
END;
