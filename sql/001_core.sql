-- The queue and the record of each object. Times are RFC 3339 text in UTC unless said otherwise.

CREATE TABLE meta (
    key   TEXT PRIMARY KEY,
    value TEXT
) STRICT, WITHOUT ROWID;

CREATE TABLE source_databases (
    name               TEXT PRIMARY KEY,
    target_catalog     TEXT,
    target_schema      TEXT,
    skipped            INTEGER NOT NULL DEFAULT 0, -- by the mapping or the settings
    ucx_skip           INTEGER NOT NULL DEFAULT 0,
    enqueued           INTEGER NOT NULL DEFAULT 0,
    listed_at          TEXT,
    error_code         TEXT,
    error              TEXT,
    error_hint         TEXT,
    error_step         TEXT,
    error_statement_id TEXT,
    error_at           TEXT
) STRICT, WITHOUT ROWID;

-- See Object in daemon/base/object.h. The wide columns come last, so that scans pass them by.
CREATE TABLE objects (
    id                 INTEGER PRIMARY KEY AUTOINCREMENT,
    database           TEXT NOT NULL,
    name               TEXT NOT NULL,
    target_catalog     TEXT,
    target_schema      TEXT,
    target_name        TEXT,
    kind               TEXT NOT NULL DEFAULT 'table',
    format             TEXT,
    size_bytes         INTEGER,
    workstream         TEXT,
    strategy           TEXT,
    state              TEXT NOT NULL DEFAULT 'assessed',
    state_since        TEXT,
    skip_reason        TEXT,
    attempts           INTEGER NOT NULL DEFAULT 0,
    enqueued           INTEGER NOT NULL DEFAULT 0,
    gone               INTEGER NOT NULL DEFAULT 0,
    listed_by          INTEGER NOT NULL DEFAULT 0, -- the latest task to see the source
    -- What the object counts as in its database's assessment.
    class              TEXT GENERATED ALWAYS AS (CASE
                           WHEN kind = 'view' THEN 'view'
                           WHEN strategy IN ('sync', 'convert') THEN 'in_place'
                           WHEN strategy IN ('ctas', 'clone') THEN 'copy'
                           WHEN strategy = 'manual' OR state = 'failed' THEN 'manual'
                           ELSE 'unknown' END) VIRTUAL,
    requested_by       TEXT,
    requested_at       TEXT,
    staging            TEXT,
    twin               TEXT,
    source_rows        INTEGER,
    target_rows        INTEGER,
    verified_at        TEXT,
    cutover            TEXT,
    purge_after        TEXT,
    error_code         TEXT,
    error_step         TEXT,
    error_statement_id TEXT,
    error_at           TEXT,
    error              TEXT,
    error_hint         TEXT,
    warnings           TEXT NOT NULL DEFAULT '[]',
    options            TEXT NOT NULL DEFAULT '{}',
    proof              TEXT NOT NULL DEFAULT '{}',
    notes              TEXT NOT NULL DEFAULT '{}',
    facts              TEXT NOT NULL DEFAULT '{}',
    UNIQUE (database, name)
) STRICT;
CREATE INDEX objects_by_target ON objects (target_catalog, target_schema, target_name);
CREATE INDEX objects_with_errors ON objects (database, name) WHERE error_code IS NOT NULL;

-- Counts kept by triggers, so that a status scans nothing.
CREATE TABLE tallies (
    database TEXT NOT NULL,
    state    TEXT NOT NULL,
    class    TEXT NOT NULL,
    objects  INTEGER NOT NULL,
    bytes    INTEGER NOT NULL,
    PRIMARY KEY (database, state, class)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER tally_insert AFTER INSERT ON objects BEGIN
    INSERT INTO tallies VALUES (new.database, new.state, new.class, 1, coalesce(new.size_bytes, 0))
    ON CONFLICT DO UPDATE SET objects = objects + 1, bytes = bytes + excluded.bytes;
END;

CREATE TRIGGER tally_update AFTER UPDATE OF state, kind, strategy, size_bytes ON objects
WHEN old.state != new.state OR old.class != new.class OR old.size_bytes IS NOT new.size_bytes BEGIN
    UPDATE tallies SET objects = objects - 1, bytes = bytes - coalesce(old.size_bytes, 0)
    WHERE database = old.database AND state = old.state AND class = old.class;
    INSERT INTO tallies VALUES (new.database, new.state, new.class, 1, coalesce(new.size_bytes, 0))
    ON CONFLICT DO UPDATE SET objects = objects + 1, bytes = bytes + excluded.bytes;
END;

CREATE TRIGGER tally_delete AFTER DELETE ON objects BEGIN
    UPDATE tallies SET objects = objects - 1, bytes = bytes - coalesce(old.size_bytes, 0)
    WHERE database = old.database AND state = old.state AND class = old.class;
END;

-- See Request in daemon/store/requests.h.
CREATE TABLE requests (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    command       TEXT NOT NULL,
    user          TEXT,
    created_at    TEXT NOT NULL,
    phase         TEXT NOT NULL,
    cursor        INTEGER NOT NULL DEFAULT 0,
    error_code    TEXT,
    error         TEXT,
    objects       INTEGER NOT NULL DEFAULT 0,
    pending       INTEGER NOT NULL DEFAULT 0,
    failed        INTEGER NOT NULL DEFAULT 0,
    bytes         INTEGER NOT NULL DEFAULT 0,
    bytes_pending INTEGER NOT NULL DEFAULT 0,
    result        TEXT NOT NULL DEFAULT '{}'
) STRICT;

CREATE INDEX requests_open ON requests (id) WHERE phase IN ('matching', 'checking', 'queuing');

-- Apart from the counters, which change all the time: a list of selectors can be long.
CREATE TABLE request_args (
    request_id INTEGER PRIMARY KEY REFERENCES requests ON DELETE CASCADE,
    options    TEXT NOT NULL,
    selectors  TEXT
) STRICT;

-- What a request selected, and what came of each object.
CREATE TABLE request_objects (
    request_id INTEGER NOT NULL REFERENCES requests ON DELETE CASCADE,
    object_id  INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
    outcome    TEXT NOT NULL DEFAULT 'selected', -- see Result in daemon/store/requests.h
    bytes      INTEGER NOT NULL DEFAULT 0,
    detail     TEXT,                             -- JSON: {code, message, hint} and findings
    PRIMARY KEY (request_id, object_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX request_objects_by_object ON request_objects (object_id);

CREATE TRIGGER request_insert AFTER INSERT ON request_objects BEGIN
    UPDATE requests SET
        objects = objects + 1,
        pending = pending + (new.outcome IN ('selected', 'pending')),
        failed = failed + (new.outcome IN ('failed', 'waiting')),
        bytes = bytes + new.bytes,
        bytes_pending = bytes_pending + new.bytes * (new.outcome IN ('selected', 'pending'))
    WHERE id = new.request_id;
END;

CREATE TRIGGER request_update AFTER UPDATE OF outcome, bytes ON request_objects BEGIN
    UPDATE requests SET
        pending = pending + (new.outcome IN ('selected', 'pending'))
                          - (old.outcome IN ('selected', 'pending')),
        failed = failed + (new.outcome IN ('failed', 'waiting'))
                        - (old.outcome IN ('failed', 'waiting')),
        bytes = bytes + new.bytes - old.bytes,
        bytes_pending = bytes_pending + new.bytes * (new.outcome IN ('selected', 'pending'))
                                      - old.bytes * (old.outcome IN ('selected', 'pending'))
    WHERE id = new.request_id;
END;

CREATE TRIGGER request_delete AFTER DELETE ON request_objects BEGIN
    UPDATE requests SET
        objects = objects - 1,
        pending = pending - (old.outcome IN ('selected', 'pending')),
        failed = failed - (old.outcome IN ('failed', 'waiting')),
        bytes = bytes - old.bytes,
        bytes_pending = bytes_pending - old.bytes * (old.outcome IN ('selected', 'pending'))
    WHERE id = old.request_id;
END;

-- See TaskRow in daemon/store/tasks.h. A task with an `attempt` holds a slot.
CREATE TABLE tasks (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    object_id      INTEGER UNIQUE REFERENCES objects,
    parent_id      INTEGER,
    request_id     INTEGER,
    flow           TEXT NOT NULL,
    step           TEXT,
    status         TEXT NOT NULL,
    rank           INTEGER NOT NULL,
    weight         INTEGER NOT NULL,
    wake_at        INTEGER,
    tries          INTEGER NOT NULL,
    holds_slot     INTEGER NOT NULL,
    cancelled      INTEGER NOT NULL,
    doubt          TEXT,
    attempt        TEXT,
    attempt_kind   TEXT,
    statement_id   TEXT,
    sent_at        INTEGER,
    failure        TEXT NOT NULL,
    vars           TEXT NOT NULL
) STRICT;
CREATE INDEX tasks_ready ON tasks (rank, weight DESC, id) WHERE status = 'ready';
CREATE INDEX tasks_active ON tasks (id) WHERE status = 'active';
CREATE INDEX tasks_timed ON tasks (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX tasks_by_parent ON tasks (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX tasks_cancelled ON tasks (id) WHERE cancelled;
CREATE INDEX tasks_holding ON tasks (id) WHERE holds_slot;
CREATE INDEX tasks_without_object ON tasks (flow) WHERE object_id IS NULL;

-- What each view reads. By name, since that may not have been listed.
CREATE TABLE dependencies (
    object_id INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
    database  TEXT NOT NULL,
    name      TEXT NOT NULL,
    PRIMARY KEY (object_id, database, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX dependencies_by_name ON dependencies (database, name);

-- Staging tables and LIKE twins, from before their statement is sent until they are known gone.
CREATE TABLE scratch (
    name      TEXT PRIMARY KEY,
    catalog   TEXT NOT NULL,
    schema    TEXT NOT NULL,
    object_id INTEGER NOT NULL,
    open      INTEGER NOT NULL DEFAULT 0, -- its statement is not known to have ended
    swept     INTEGER NOT NULL DEFAULT 0, -- dropped in this round
    made_at   INTEGER NOT NULL            -- milliseconds since 1970
) STRICT, WITHOUT ROWID;
CREATE INDEX scratch_by_object ON scratch (object_id);

-- Catalogs (with an empty schema) and schemas that the latest request found or made.
CREATE TABLE containers (
    catalog TEXT NOT NULL,
    schema  TEXT NOT NULL,
    made    INTEGER NOT NULL, -- by Hoist, so that it held nothing
    PRIMARY KEY (catalog, schema)
) STRICT, WITHOUT ROWID;

CREATE TABLE event_log (
    id           INTEGER PRIMARY KEY,
    at           TEXT NOT NULL,
    database     TEXT,
    name         TEXT,
    step         TEXT NOT NULL,
    outcome      TEXT NOT NULL,
    statement_id TEXT,
    user         TEXT,
    detail       TEXT
) STRICT;
CREATE INDEX event_log_by_object ON event_log (database, name);
