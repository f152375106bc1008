-- What one purge request found in the whole workspace. See daemon/store/estate.h.
CREATE TABLE estate_folders (
    request_id INTEGER NOT NULL,
    key        TEXT NOT NULL, -- see daemon/plan/places.h
    user       TEXT NOT NULL, -- catalog.schema.table
    role       TEXT NOT NULL,
    PRIMARY KEY (request_id, key, user)
) STRICT, WITHOUT ROWID;
CREATE INDEX estate_folders_by_user ON estate_folders (request_id, user);

CREATE TABLE estate_reads (
    request_id    INTEGER NOT NULL,
    database      TEXT NOT NULL,
    name          TEXT NOT NULL,
    view_database TEXT NOT NULL,
    view_name     TEXT NOT NULL,
    PRIMARY KEY (request_id, database, name, view_database, view_name)
) STRICT, WITHOUT ROWID;

CREATE TABLE estate_gaps (
    request_id INTEGER NOT NULL,
    name       TEXT NOT NULL,
    hides_view INTEGER NOT NULL,
    reason     TEXT NOT NULL,
    PRIMARY KEY (request_id, name)
) STRICT, WITHOUT ROWID;
