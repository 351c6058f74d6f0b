-- Names the sites in the JSON array :ids. Many sites can share a Place, so its nearest callers follow, each once.
UPDATE _top_sites SET (name, location, callers) = (
    SELECT iif(s.kind = 'heap', '', '[' || s.kind || '] ') || ifnull(place(s.function, NULL, NULL), '???'),
           ' (' || short_path(s.file) || ifnull(':' || s.line, '') || ')',
           (SELECT group_concat(' < ' || place(function, NULL, NULL), '')
            FROM (SELECT function FROM frames
                  WHERE stack_id = s.stack_id AND NOT in_runtime AND function IS NOT s.function
                    AND depth > (SELECT min(depth) FROM frames
                                 WHERE stack_id = s.stack_id AND function IS s.function AND line IS s.line)
                  GROUP BY function ORDER BY min(depth) LIMIT 8))
    FROM sites s WHERE s.id = _top_sites.id)
WHERE id IN (SELECT value FROM json_each(:ids))
