-- What Hoist has granted, from before the GRANT is sent, so that it withdraws nobody else's grant.
-- A row is one claim on a grant, which stands until its last claim goes.
CREATE TABLE granted (
    catalog   TEXT NOT NULL,
    schema    TEXT NOT NULL, -- empty for a catalog
    name      TEXT NOT NULL, -- empty for a schema or catalog
    principal TEXT NOT NULL COLLATE NOCASE,
    privilege TEXT NOT NULL,
    database  TEXT NOT NULL,
    object_id INTEGER NOT NULL, -- 0: the whole database's claim
    sole      INTEGER NOT NULL, -- see Grant in daemon/plan/grants.h
    seen_by   INTEGER NOT NULL, -- the latest request to read it back
    PRIMARY KEY (catalog, schema, name, principal, privilege, database, object_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX granted_by_claimant ON granted (database, object_id, catalog, schema);
CREATE INDEX granted_sole ON granted (catalog, schema, database) WHERE sole;

-- The objects whose grants have been read.
CREATE TABLE grant_reads (
    object_id INTEGER PRIMARY KEY REFERENCES objects ON DELETE CASCADE,
    narrower  INTEGER NOT NULL -- a grant on the schema could give more than the source did
) STRICT;

CREATE INDEX objects_by_target_schema ON objects (target_catalog, target_schema, database)
WHERE state != 'skipped';
