-- Each site's definite and indirect leaks; NULL if its blocks could not be judged.
SELECT k.frame_ids, l.bytes
FROM (SELECT site_id, iif(count(kind) = count(*), sum(size), NULL) AS bytes
      FROM leaks
      WHERE kind IS NULL OR kind IN ('definite', 'indirect')
      GROUP BY site_id) l
JOIN sites s ON s.id = l.site_id
JOIN _stacks k ON k.id = s.stack_id
ORDER BY s.id;
