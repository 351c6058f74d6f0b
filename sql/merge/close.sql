-- Completes the tables once every profile is added, and says what the totals count.

SELECT 'DROP INDEX main.' || name AS statement FROM main.sqlite_schema WHERE type = 'index';
CREATE INDEX main._process_sites_by_site_id ON _process_sites (site_id);

-- `findings` reads these even with their analyses off. Advice from only some of the processes could be wrong.
DELETE FROM _heap_types WHERE 'fields' IN (SELECT name FROM absences);
DELETE FROM _heap_fields WHERE 'fields' IN (SELECT name FROM absences);
DELETE FROM _contended_lines WHERE '_flows' IN (SELECT name FROM absences);

-- These say that the children's work is elsewhere. An exec keeps the pid, so only the last program of a child counts.
DELETE FROM notices
WHERE kind IN ('children', 'children_untraced')
  AND process_id IN (
      SELECT id FROM processes
      WHERE pid IN (SELECT pid FROM (SELECT pid, children FROM processes
                                     UNION ALL
                                     SELECT parent_pid, -1 FROM processes WHERE state <> 'exec')
                    GROUP BY pid HAVING sum(children) = 0));

INSERT INTO notices(kind, message)
SELECT 'merged', printf('This profile adds up %,d process%s. Peaks and moments do not add up, and are NULL in '
                        || 'totals; see `processes` and `process_sites`.', count(*), iif(count(*) = 1, '', 'es'))
FROM processes
UNION ALL
SELECT 'parent_missing', printf('Processes that were forked from one whose profile is not merged: %,d, such as %s. The '
                                || 'totals count that parent''s work at most up to its last such fork.',
                                orphans, profile)
FROM (SELECT count(*) AS orphans, min(id), profile FROM processes JOIN forks ON process_id = id WHERE NOT has_parent)
WHERE orphans
UNION ALL
SELECT 'inherited_work', printf('Forked processes whose profiles do not say where their parent had worked, as those of '
                                || 'an earlier memq: %,d, such as %s. Sites, functions and lines count that work once '
                                || 'more for each: %,d instructions and %,d allocations too many. `process` has the '
                                || 'right instructions, allocs and allocated_bytes.',
                                unknown, profile, instructions, allocs)
FROM (SELECT count(*) AS unknown, min(id), profile, sum(inherited_instructions) AS instructions,
             sum(inherited_allocs) AS allocs
      FROM processes JOIN forks ON process_id = id WHERE NOT has_tables AND NOT stands_in)
WHERE unknown
UNION ALL
SELECT 'repeated_run', printf('Processes that seem to be copies or snapshots of an earlier one: %,d, such as %s. The '
                              || 'totals count such a run more than once.', repeats, profile)
FROM (SELECT count(*) AS repeats, min(id), profile FROM processes
      -- The id of a run from an earlier release is only its pid.
      WHERE id NOT IN (SELECT min(id) FROM _ancestry JOIN processes ON id = process_id WHERE forks_back = 0
                       GROUP BY run_id, parent_pid, command))
WHERE repeats
UNION ALL
SELECT 'depths_differ', 'The processes were recorded to different stack depths. A site whose stack was cut is not '
                        || 'added to its deeper forms, so add sites up by their function, file and line.'
WHERE (SELECT count(DISTINCT ifnull(stack_limit, 12)) > 1 FROM processes)
UNION ALL
SELECT 'caches_differ', 'The processes simulated different caches, and the totals add up the misses in all of them.'
WHERE 'caches' NOT IN (SELECT name FROM absences) AND (SELECT count(*) > count(DISTINCT name) FROM caches);

SELECT message AS warning FROM notices WHERE process_id IS NULL AND kind <> 'merged';
