-- The heap's size over the run, as a bar chart of each step's highest point.
-- param steps=20: How many steps to divide the run into.
SELECT max(at) AS at, max(max_live_bytes) AS max_live_bytes,
       replace(printf('%*s', 50 * max(max_live_bytes) / max(peak_bytes, 1), ''), ' ', '#') AS heap
FROM (SELECT (SELECT max(at) FROM timeline) AS duration, peak_bytes FROM process), timeline
GROUP BY (at - 1) * :steps / duration
ORDER BY 1;
