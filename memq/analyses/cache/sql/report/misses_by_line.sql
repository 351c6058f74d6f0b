-- Lines that miss the data cache most
SELECT sum(d1_read_misses + d1_write_misses) AS d1_misses, sum(ll_data_misses) AS ll_data_misses,
       function, file, line
FROM line_misses
GROUP BY function, file, line
HAVING d1_misses
ORDER BY d1_misses DESC, function, file, line
LIMIT 10;
