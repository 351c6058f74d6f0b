-- What the sections share. It ends with no query, so it is not shown.

-- The calls that lead to a site's Place, without the allocator, the runtime libraries and direct recursion. `calls`
-- is a JSON array, innermost first.
CREATE TEMP VIEW IF NOT EXISTS _report_calls AS
SELECT s.id AS site_id,
       (SELECT json_group_array(place)
        FROM (SELECT place
              FROM (SELECT depth, place(function, file, line) AS place,
                           lag(place(function, file, line)) OVER (ORDER BY depth) AS callee,
                           sum(function IS s.function AND file IS s.file AND line IS s.line)
                               OVER (ORDER BY depth ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS is_caller
                    FROM frames
                    WHERE stack_id = s.stack_id AND NOT (in_runtime OR in_allocator))
              WHERE is_caller AND place IS NOT callee
              ORDER BY depth)) AS calls
FROM sites s;

CREATE TEMP VIEW IF NOT EXISTS _report_callers AS
SELECT site_id, (SELECT 'from ' || group_concat(value, ' < ') FROM json_each(calls) WHERE key < 3) AS callers
FROM _report_calls;

-- A section puts its sites here, and reads them back by Place.
CREATE TEMP TABLE IF NOT EXISTS _report_sites(kind, function, file, line, site_id, bytes, objects);

-- The detail has the callers of a Place's largest site, and of up to two more that each have a tenth of its bytes.
-- Each shows three calls, and further out those at which it parts from the others.
CREATE TEMP VIEW IF NOT EXISTS _report_places AS
WITH largest AS MATERIALIZED (
    -- max() picks the row that site_id comes from.
    SELECT kind, function, file, line, site_id, max(bytes), sum(bytes) AS bytes, sum(objects) AS objects,
           count(*) AS sites
    FROM _report_sites
    GROUP BY kind, function, file, line
    ORDER BY instr('definite indirect possible', kind), bytes DESC, site_id
    LIMIT 10),
shown AS MATERIALIZED (
    SELECT *, (SELECT calls FROM _report_calls WHERE site_id = top.site_id) AS calls
    FROM (SELECT p.site_id AS lead_id, p.kind, s.site_id, s.bytes,
                 row_number() OVER (PARTITION BY p.kind, p.site_id ORDER BY s.bytes DESC, s.site_id) AS rank
          FROM largest p
          JOIN _report_sites s ON (s.kind, s.function, s.file, s.line) IS (p.kind, p.function, p.file, p.line)
          WHERE s.site_id = p.site_id OR 10 * s.bytes >= p.bytes) top
    WHERE rank <= 3),
partings AS MATERIALIZED (
    SELECT a.kind, a.site_id,
           (SELECT min(key) FROM json_each(a.calls)
            WHERE value IS NOT json_extract(b.calls, printf('$[%d]', key))) AS depth
    FROM shown a JOIN shown b USING (kind, lead_id)),
callers AS MATERIALIZED (
    SELECT kind, lead_id, site_id, bytes, rank,
           (SELECT 'from ' || group_concat(call, ' < ')
            FROM (SELECT iif(key > lag(key) OVER (ORDER BY key) + 1, '... < ', '') || value AS call
                  FROM json_each(calls)
                  WHERE key < 3 OR key IN (SELECT depth FROM partings WHERE (kind, site_id) = (s.kind, s.site_id))))
               AS callers
    FROM shown s)
SELECT p.*,
       (SELECT group_concat(iif(p.sites = 1, callers, printf('%s at site %d %s', human_size(bytes), site_id, callers)),
                            char(10))
               || iif(p.sites > count(*), char(10) || printf('and %,d more', p.sites - count(*)), '')
        FROM (SELECT * FROM callers WHERE (kind, lead_id) = (p.kind, p.site_id) AND callers NOTNULL ORDER BY rank))
           AS detail
FROM largest p;
