-- What was migrated in each ten seconds, for the web page's chart.

CREATE TABLE throughput (
    at      INTEGER PRIMARY KEY, -- seconds since 1970
    objects INTEGER NOT NULL,
    bytes   INTEGER NOT NULL
) STRICT;

CREATE TRIGGER throughput_update AFTER UPDATE OF state ON objects
WHEN new.state = 'done' AND old.state != 'done' BEGIN
    INSERT INTO throughput VALUES (unixepoch() / 10 * 10, 1, coalesce(new.size_bytes, 0))
    ON CONFLICT DO UPDATE SET objects = objects + 1, bytes = bytes + excluded.bytes;
END;
