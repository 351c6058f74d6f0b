-- Each site as it was at the latest sample. Sorting and scrolling read only this, and so leave the program alone.
CREATE TEMP TABLE IF NOT EXISTS _top_sites(
    id INTEGER PRIMARY KEY, live_bytes, live_objects, allocs, bytes_at_peak, growth, rate, name, location, callers)
