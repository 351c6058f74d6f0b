-- Memory whose cache lines threads share, and its users; needs --collect=flow.
-- param limit=20: How many rows to show.
WITH lines AS (
    -- Profiles of an earlier release have no `users`.
    SELECT object_kind, site_id, name, threads, writes, false_sharing, contended,
           first_value(users) OVER (PARTITION BY object_kind, site_id, name
                                    ORDER BY contended DESC, writes DESC, address) AS users
    FROM shared_cache_lines NATURAL LEFT JOIN (SELECT NULL AS users))
SELECT object_kind AS kind, site_id AS site,
       ifnull(name, (SELECT place(function, file, line) FROM _site_lines WHERE site_id = c.site_id)) AS memory,
       count(*) AS lines, sum(false_sharing) AS falsely_shared, sum(contended) AS contended,
       max(threads) AS threads, sum(writes) AS writes, users
FROM lines c
GROUP BY object_kind, site_id, name
ORDER BY sum(contended * writes) DESC, sum(writes) DESC, site, name
LIMIT :limit;
