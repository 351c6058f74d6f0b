-- The first :count sites in the :order that the user chose. Those that label.sql has not seen yet have no name.
SELECT id, human_size(live_bytes), printf('%,d', live_objects),
       iif(growth > 0, '+', '') || human_size(nullif(growth, 0)),
       CASE WHEN rate >= 10 THEN printf('%,d', round(rate)) WHEN rate THEN printf('%.2g', round(rate, 4)) END,
       human_size(bytes_at_peak), name, location, callers
FROM (SELECT *, CASE :order WHEN 'growth' THEN growth WHEN 'rate' THEN rate WHEN 'peak' THEN bytes_at_peak END AS key
      FROM _top_sites
      ORDER BY key DESC, live_bytes DESC, bytes_at_peak DESC, allocs DESC, id
      LIMIT :count)
ORDER BY key DESC, live_bytes DESC, bytes_at_peak DESC, allocs DESC, id
