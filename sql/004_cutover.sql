-- See Cutover in daemon/store/cutovers.h.
CREATE TABLE cutovers (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    request_id INTEGER NOT NULL,
    task_id    INTEGER,
    user       TEXT,
    course     TEXT NOT NULL,
    phase      TEXT,
    waits      INTEGER NOT NULL,
    locked_at  INTEGER, -- milliseconds since 1970, as are the next two
    deadline   INTEGER,
    thawed_at  INTEGER,
    failure    TEXT NOT NULL,
    followers  TEXT NOT NULL,
    notes      TEXT NOT NULL,
    options    TEXT NOT NULL
) STRICT;
CREATE INDEX cutovers_by_request ON cutovers (request_id);
CREATE INDEX cutovers_waiting ON cutovers (id) WHERE waits;
CREATE INDEX cutovers_frozen ON cutovers (id) WHERE locked_at IS NOT NULL AND thawed_at IS NULL;

-- With cutover_jobs, the undo log: `record` is committed before anything that it describes changes.
CREATE TABLE cutover_objects (
    cutover_id INTEGER NOT NULL REFERENCES cutovers ON DELETE CASCADE,
    object_id  INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
    findings   TEXT NOT NULL DEFAULT '{}',
    record     TEXT NOT NULL DEFAULT '{}',
    PRIMARY KEY (cutover_id, object_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX cutover_objects_by_object ON cutover_objects (object_id);

CREATE TABLE cutover_jobs (
    id         INTEGER PRIMARY KEY,
    cutover_id INTEGER NOT NULL REFERENCES cutovers ON DELETE CASCADE,
    job_id     TEXT NOT NULL,
    writes     INTEGER NOT NULL,
    concerned  INTEGER NOT NULL,
    findings   TEXT NOT NULL,
    record     TEXT NOT NULL,
    pauses     TEXT NOT NULL,
    UNIQUE (cutover_id, job_id)
) STRICT;

CREATE INDEX objects_cut_over ON objects (id) WHERE cutover = 'committed';
