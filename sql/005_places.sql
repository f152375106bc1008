-- Where each assessed table's files are. See daemon/plan/places.h for the key.
CREATE TABLE places (
    object_id INTEGER PRIMARY KEY REFERENCES objects ON DELETE CASCADE,
    key       TEXT NOT NULL
) STRICT;
CREATE INDEX places_by_key ON places (key);
