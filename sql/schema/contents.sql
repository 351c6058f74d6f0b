-- One row per site that has live heap or pool blocks, with the waste that only their contents show. A profile has these
-- figures as they were when it was saved, and none of the contents. Blocks of different processes are not compared.
-- extends: _duplicates, _places
CREATE VIEW duplicates AS
SELECT d.site_id,
       (SELECT function FROM _site_lines WHERE site_id = d.site_id) AS function,
       (SELECT file FROM _site_lines WHERE site_id = d.site_id) AS file,
       (SELECT line FROM _site_lines WHERE site_id = d.site_id) AS line,
       d.live_objects, d.distinct_contents, d.duplicate_bytes, d.zero_bytes, d.unused_capacity_bytes
FROM _duplicates d;

-- Half of a site's live bytes must show the symptom. An emptied vector's old elements are no content, and what is lost
-- is a leak whatever it holds. Sharing a tiny block takes as much as it saves. max() picks the site.
CREATE VIEW _content_advice AS
SELECT kind, place_id, site_id, bytes, count,
       printf(CASE kind
              WHEN 'duplicate' THEN '%,d of %,d live blocks repeat another, in %,d bytes. Share one copy of each content.'
              WHEN 'zeros' THEN '%,d of %,d live blocks hold only zeros, in %,d bytes. Allocate them when first needed, '
                                || 'or store only what is not zero.'
              ELSE '%,d of %,d live vectors are under half full, and keep %,d bytes to spare. Shrink them to fit.'
              END, count, blocks, bytes) AS message,
       peak_bytes, site_ids
FROM (SELECT kind, place_id, site_id, max(bytes), sum(bytes) AS bytes, sum(count) AS count, sum(blocks) AS blocks,
             CAST(round(sum(bytes * share_at_peak)) AS INTEGER) AS peak_bytes,
             printf('[%s]', group_concat(site_id)) AS site_ids
      FROM (SELECT k.kind, w.site_id, w.live_objects AS blocks, w.live_bytes,
                   iif(p.place_id = s.place_id, ifnull(s.caller_place_id, p.place_id), p.place_id) AS place_id,
                   min(s.live_bytes, CASE k.kind WHEN 'unused_capacity' THEN emptied_bytes
                                                 WHEN 'zeros' THEN zeroed_bytes - emptied_bytes
                                                 ELSE copied_bytes - emptied_bytes END) AS bytes,
                   CASE k.kind WHEN 'unused_capacity' THEN emptied WHEN 'zeros' THEN zeros ELSE copies END AS count,
                   (s.kind = 'heap') * 1.0 * s.live_since_peak / s.live_bytes AS share_at_peak
            FROM _content_waste w CROSS JOIN _sites s ON s.id = w.site_id
            CROSS JOIN _site_places p ON p.site_id = w.site_id
            CROSS JOIN (SELECT 'duplicate' AS kind UNION ALL SELECT 'zeros' UNION ALL SELECT 'unused_capacity') k
            WHERE s.is_changeable AND ifnull(s.shape, '') NOT IN ('stream', 'internal')
              -- Blocks that grow are being changed, and so cannot be shared.
              AND (k.kind <> 'duplicate' OR s.reallocs + ifnull(s.container_growths, 0) = 0 AND s.growth_place_id ISNULL))
      WHERE 2 * bytes >= live_bytes AND (bytes > 16 * count OR kind = 'unused_capacity')
      GROUP BY kind, place_id)
WHERE bytes >= 65536 AND site_id NOT IN (SELECT site_id FROM _leaks WHERE kind IN ('definite', 'indirect'));
