-- The name of each folder in the keys of estate_folders. Where a mount hides the start of a key,
-- this finds the keys that may lead to the same place.
CREATE TABLE estate_names (
    request_id INTEGER NOT NULL,
    name       TEXT NOT NULL,
    is_last    INTEGER NOT NULL,
    mounted    INTEGER NOT NULL,
    key        TEXT NOT NULL,
    PRIMARY KEY (request_id, name, is_last, mounted, key)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER estate_folder_insert AFTER INSERT ON estate_folders
WHEN new.key GLOB 'dbfs:/mnt/*' OR new.key NOT GLOB 'dbfs:*' BEGIN
    INSERT OR IGNORE INTO estate_names
    SELECT new.request_id, value, substr(new.key, -length(value) - 2) = '/' || value || '/',
           new.key GLOB 'dbfs:/mnt/*', new.key
    FROM json_each('[' || replace(json_quote(new.key), '/', '","') || ']') AS part
    WHERE part.key >= 2 AND value != '';
END;

-- For a purge that is under way.
REPLACE INTO estate_folders SELECT * FROM estate_folders;
