-- One row per loop that was entered: a cycle in one function's machine code, at the Place of the test of
-- its counter, or else of its backward jump. Needs --collect=loops.
-- extends: _loops, _places
CREATE VIEW loops AS
SELECT l.id, l.parent_id, l.function_id, p.function, p.file, p.line, l.address, l.depth, l.entries,
       l.iterations, l.min_trips, l.max_trips, l.total_instructions, l.span_instructions, l.carried,
       CASE WHEN l.grade >= 20 THEN 'serial' WHEN l.grade = 3 THEN 'reduction' WHEN l.grade = 2 THEN 'private'
            WHEN l.grade = 1 THEN 'parallel' END
           AS verdict,  -- TEXT: parallel, private, reduction or serial, in this run; NULL where memq cannot tell.
       CASE l.grade
           WHEN 0 THEN 'it never ran twice'
           WHEN 9 THEN 'the compiler left it no work'
           WHEN 10 THEN 'a value cannot be followed'
           WHEN 11 THEN 'what ends it is not known'
           WHEN 12 THEN 'it makes system calls'
           WHEN 13 THEN 'another thread or stack ran in it'
           WHEN 14 THEN 'some dependences were not kept'
           WHEN 15 THEN 'the compiler may have hidden a dependence'
           WHEN 16 THEN 'counting was turned off inside it'
           WHEN 20 THEN 'its data decide when it ends'
           WHEN 21 THEN 'the last write wins'
           WHEN 22 THEN 'it reads what a later iteration writes'
           WHEN 23 THEN 'it uses an earlier iteration''s value'
       END AS reason,  -- TEXT: Why the verdict is serial or NULL.
       l.clause
FROM _loops l JOIN _places p ON p.id = l.place_id;

-- One row per loop, kind and pair of source lines that used the same bytes or register in different iterations
-- of one entry. Counters are left out. Needs --collect=loops.
-- extends: _dependences
CREATE VIEW dependences AS
SELECT d.loop_id, d.kind,
       source.function AS source_function,  -- TEXT: Of the last write, or for war the last read since it.
       source.file AS source_file,  -- TEXT: Its file.
       source.line AS source_line,  -- INTEGER: Its line.
       sink.function AS sink_function,  -- TEXT: Of the later access.
       sink.file AS sink_file,  -- TEXT: Its file.
       sink.line AS sink_line,  -- INTEGER: Its line.
       sum(d.count) AS count, min(d.min_distance) AS min_distance,
       iif(count(d.max_distance) = count(*), max(d.max_distance), NULL) AS max_distance,
       min(d.on_stack) AS on_stack,
       ifnull(d.via, 'memory') AS via,  -- TEXT: memory or register.
       min(d.variable) AS variable
FROM _dependences d
JOIN _places source ON source.id = d.source_place_id
JOIN _places sink ON sink.id = d.sink_place_id
GROUP BY d.loop_id, d.kind, d.source_place_id, d.sink_place_id, ifnull(d.via, 'memory');

-- One row per instruction in a loop and access that it makes. Needs --collect=loops.
-- extends: _patterns, _places
CREATE VIEW patterns AS
SELECT p.function, p.file, p.line, a.loop_id, a.access, a.size, a.count, a.pattern, a.stride, a.outer_stride
FROM _patterns a JOIN _places p ON p.id = a.place_id;
