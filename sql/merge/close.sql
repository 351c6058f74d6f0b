-- Completes the tables once every profile is added, and says what the totals count.

SELECT 'DROP INDEX main.' || name AS statement FROM main.sqlite_schema WHERE type = 'index';
CREATE INDEX main._process_sites_by_site_id ON _process_sites (site_id);

-- `findings` reads these even with their analyses off. Advice from only some of the processes could be wrong.
DELETE FROM _heap_types WHERE 'fields' IN (SELECT name FROM absences);
DELETE FROM _heap_fields WHERE 'fields' IN (SELECT name FROM absences);
DELETE FROM _contended_lines WHERE '_flows' IN (SELECT name FROM absences);

INSERT INTO notices(kind, message)
SELECT 'merged', printf('This profile adds up %,d process%s. Peaks and moments do not add up, and are NULL in '
                        || 'totals; see `processes` and `process_sites`.', count(*), iif(count(*) = 1, '', 'es'))
FROM processes
UNION ALL
SELECT 'inherited_work', printf('Forked processes: %,d. Each starts with its parent''s figures, so the totals count '
                                || 'the work before a fork once more for each child: %,d instructions and %,d '
                                || 'allocations too many.', forked, inherited_instructions, inherited_allocs)
FROM process, (SELECT count(*) AS forked FROM notices WHERE kind = 'forked')
WHERE forked
UNION ALL
SELECT 'repeated_run', printf('Processes with the pid, parent and command of an earlier one: %,d, such as %s. If they '
                              || 'are copies or snapshots of one run, the totals count it more than once.',
                              repeats, profile)
FROM (SELECT count(*) AS repeats, min(id), profile FROM processes
      WHERE id NOT IN (SELECT min(id) FROM processes GROUP BY pid, parent_pid, command))
WHERE repeats
UNION ALL
SELECT 'caches_differ', 'The processes simulated different caches, and the totals add up the misses in all of them.'
WHERE 'caches' NOT IN (SELECT name FROM absences) AND (SELECT count(*) > count(DISTINCT name) FROM caches);

SELECT message AS warning FROM notices WHERE process_id IS NULL AND kind <> 'merged';

SELECT 'DROP TABLE main.' || name AS statement FROM absences;
