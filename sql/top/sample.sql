-- Brings _top_sites up to date. :seconds have passed since the last sample; a profile gives the length of its run.
-- With 0 seconds, the rate is NULL.
INSERT INTO _top_sites(id, live_bytes, live_objects, allocs, bytes_at_peak, growth, rate)
SELECT id, live_bytes, live_objects, allocs, bytes_at_peak, iif(:is_first, 0, live_bytes), allocs / :seconds
FROM _sites WHERE true
ON CONFLICT DO UPDATE
SET growth = growth + excluded.live_bytes - live_bytes, rate = (excluded.allocs - allocs) / :seconds,
    live_bytes = excluded.live_bytes, live_objects = excluded.live_objects, allocs = excluded.allocs,
    bytes_at_peak = excluded.bytes_at_peak
-- Most sites are at rest.
WHERE (allocs, live_objects, live_bytes, bytes_at_peak, rate)
      IS NOT (excluded.allocs, excluded.live_objects, excluded.live_bytes, excluded.bytes_at_peak, 0)
