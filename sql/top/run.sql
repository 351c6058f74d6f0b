-- The lines at the top of the screen. A merged profile has no pid and no peak, and may have no command or state.
SELECT ifnull(command, 'Several programs'),
       ifnull('pid ' || pid, 'merged') || ifnull(', ' || state, '') || ifnull(' with ' || nullif(exit_code, 0), '')
       || iif(instructions ISNULL, ', native', ''),
       'Heap ' || human_size(live_bytes) || ifnull(', peak ' || human_size(peak_bytes), ''),
       instructions ISNULL, allocs
FROM process
