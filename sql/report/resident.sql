-- Resident memory
-- needs: resident
SELECT sum(bytes) AS bytes, 1.0 * sum(bytes) / (SELECT sum(bytes) FROM resident) AS share, kind,
       CASE WHEN kind = 'heap_free' AND sum(bytes) >= max(1048576, (SELECT sum(bytes) FROM resident) / 10) THEN
           ifnull('Live blocks pin ' || human_size(pinned) || ' of it. '
                  || iif(2 * pinned >= sum(bytes), 'The next section has their lines.',
                         'To give back the empty pages, call malloc_trim(0) or the allocator''s own equivalent.'),
                  'A run without --sample tells whether live blocks pin it.')
       END AS detail
FROM resident, (SELECT sum(pinned_bytes) AS pinned FROM _sites)
WHERE bytes
GROUP BY kind
ORDER BY 1 DESC, kind;
