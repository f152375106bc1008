-- A target that failed a comparison needs another, though `retry` clears its error.
UPDATE objects SET proof = json_set(proof, '$.disproved', json('true'))
WHERE error_code IN ('VERIFY_MISMATCH', 'SCHEMA_MISMATCH') AND proof ->> 'published';
