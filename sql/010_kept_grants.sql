-- Each table asks, as it begins, whether read or write grants stand on its target schema.
CREATE INDEX granted_kept ON granted (catalog, schema, database)
WHERE name = '' AND privilege IN ('SELECT', 'MODIFY');
