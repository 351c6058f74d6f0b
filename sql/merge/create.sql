-- Creates the result's tables.

WITH definitions AS MATERIALIZED (
    SELECT c.table_name, printf('%s %s%s', c.name, c.type, iif(c.rule = 'id', ' PRIMARY KEY', '')) AS definition
    FROM columns c JOIN tables t ON t.name = c.table_name
    ORDER BY t.rowid, c.rule <> 'id', t.whole NOTNULL AND c.name = 'process_id' DESC, c.rowid)
SELECT printf('CREATE TABLE main.%s (%s)', table_name, group_concat(definition, ', ')) AS statement
FROM definitions
GROUP BY table_name;

-- A table with no key has one row.
SELECT printf('CREATE UNIQUE INDEX main.merging%s ON %s (%s)', suffix, name, ifnull(indexed_keys, '0')) AS statement
FROM clauses
WHERE is_merged AND kind = 'summed';
CREATE INDEX main.merging_objects ON _process_errors (object_id);
CREATE INDEX main.merging_runs ON _ancestry (run_id) WHERE forks_back = 0;
