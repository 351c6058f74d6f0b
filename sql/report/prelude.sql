-- What the sections share. It ends with no query, so it is not shown.

-- The calls that lead to a site's Place, without the allocator, the runtime libraries and direct recursion.
CREATE TEMP VIEW IF NOT EXISTS _report_callers AS
SELECT s.id AS site_id,
       (SELECT 'from ' || group_concat(place, ' < ')
        FROM (SELECT place
              FROM (SELECT depth, place(function, file, line) AS place,
                           lag(place(function, file, line)) OVER (ORDER BY depth) AS callee,
                           sum(function IS s.function AND file IS s.file AND line IS s.line)
                               OVER (ORDER BY depth ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS is_caller
                    FROM frames
                    WHERE stack_id = s.stack_id AND NOT (in_runtime OR in_allocator))
              WHERE is_caller AND place IS NOT callee
              ORDER BY depth
              LIMIT 3)) AS callers
FROM sites s;

-- A section puts its sites here, and reads them back by Place.
CREATE TEMP TABLE IF NOT EXISTS _report_sites(kind, function, file, line, site_id, bytes, objects);

-- The detail has the callers of a Place's largest site, and of up to two more that each have a tenth of its bytes.
CREATE TEMP VIEW IF NOT EXISTS _report_places AS
WITH largest AS MATERIALIZED (
    -- max() picks the row that site_id comes from.
    SELECT kind, function, file, line, site_id, max(bytes), sum(bytes) AS bytes, sum(objects) AS objects,
           count(*) AS sites
    FROM _report_sites
    GROUP BY kind, function, file, line
    ORDER BY instr('definite indirect possible', kind), bytes DESC, site_id
    LIMIT 10)
SELECT p.*,
       (SELECT group_concat(iif(p.sites = 1, callers, printf('%s at site %d %s', human_size(bytes), site_id, callers)),
                            char(10))
               || iif(p.sites > count(*), char(10) || printf('and %,d more', p.sites - count(*)), '')
        FROM (SELECT bytes, site_id, (SELECT callers FROM _report_callers WHERE site_id = top.site_id) AS callers
              FROM (SELECT bytes, site_id FROM _report_sites
                    WHERE (kind, function, file, line) IS (p.kind, p.function, p.file, p.line)
                      AND (site_id = p.site_id OR 10 * bytes >= p.bytes)
                    ORDER BY bytes DESC, site_id
                    LIMIT 3) top)
        WHERE callers IS NOT NULL) AS detail
FROM largest p;
