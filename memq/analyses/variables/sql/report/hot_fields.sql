-- Fields that are accessed most
SELECT reads, writes, field, type
FROM fields
WHERE field IS NOT NULL AND reads + writes
ORDER BY reads + writes DESC, _id
LIMIT 10;
