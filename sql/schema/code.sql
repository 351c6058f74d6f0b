-- One row per caller and callee.
-- extends: _call_edges
CREATE VIEW call_edges AS
SELECT e.caller_id, e.callee_id,
       caller.name AS caller,  -- TEXT: The caller's name.
       callee.name AS callee,  -- TEXT: The callee's name.
       e.calls, e.total_instructions
FROM _call_edges e
JOIN functions caller ON caller.id = e.caller_id
JOIN functions callee ON callee.id = e.callee_id;

-- One row per source line in a machine function. Without debug info, a function is one row.
-- extends: _lines, _places
CREATE VIEW lines AS
SELECT l.function_id, p.function, p.file, p.line, l.instructions, l.reads, l.writes, l.read_bytes, l.written_bytes
FROM _lines l JOIN _places p ON p.id = l.place_id;

-- One row per basic block that ran, at the place of its first instruction.
-- extends: _basic_blocks, _places
CREATE VIEW basic_blocks AS
SELECT b.function_id, p.function, p.file, p.line, b.address, b.executions, b.instructions
FROM _basic_blocks b JOIN _places p ON p.id = b.place_id;

-- One row per source line and site whose objects it touched. Python's own binary has one per function and site, with
-- no line.
-- extends: _accesses, _places
CREATE VIEW accesses AS
SELECT a.function_id, p.function, p.file, p.line, a.object_kind, a.site_id,
       a.reads, a.writes, a.read_bytes, a.written_bytes
FROM _accesses a JOIN _places p ON p.id = a.place_id;

-- One row per line of the program's own code into which library code was inlined, and site whose objects that code
-- touched. `lines` and `accesses` have the same work at the library's lines.
-- extends: _inlined_work, _places
CREATE VIEW inlined_work AS
SELECT w.function_id, p.function, p.file, p.line, w.object_kind, w.site_id,
       w.instructions, w.reads, w.writes, w.read_bytes, w.written_bytes
FROM _inlined_work w JOIN _places p ON p.id = w.place_id;

-- One row per frame of a call stack, which ends at `main` or its thread's first function. Beyond the innermost 12
-- calls, each call site stands only once.
-- extends: _frames, _places
CREATE VIEW frames AS
SELECT s.id AS stack_id,  -- INTEGER: The stack.
       item.key AS depth,  -- INTEGER: 0 for the innermost frame.
       p.function, p.file, p.line, f.module, f.address, f.inlined, f.in_runtime, f.in_allocator,
       ifnull(f.language, 'native') AS language  -- TEXT: native or python.
FROM _stacks s
CROSS JOIN json_each(s.frame_ids) item
CROSS JOIN _frames f ON f.id = item.value
CROSS JOIN _places p ON p.id = f.place_id;

-- One row per machine function that ran: how much of its own work is memory traffic. Calls and returns access
-- the stack. What ran while counting was off is left out of the ratios.
-- extends: _intensity
CREATE VIEW intensity AS
SELECT i.function_id,
       f.name AS function,  -- TEXT: Its name.
       1.0 * i.memory_instructions / i.counted_instructions
           AS memory_ratio,  -- REAL: Instructions that access memory / all instructions.
       1.0 * i.nonlocal_instructions / i.counted_instructions
           AS nonlocal_ratio,  -- REAL: Instructions that access memory outside the stack / all instructions.
       1.0 * i.stack_bytes / (f.read_bytes + f.written_bytes)
           AS stack_ratio,  -- REAL: Bytes accessed on the stack / all bytes accessed.
       1.0 * (f.read_bytes - f.written_bytes) / (f.read_bytes + f.written_bytes)
           AS flow_ratio,  -- REAL: (read - written) / (read + written) bytes: 1 only reads, -1 only writes.
       1.0 * (f.read_bytes + f.written_bytes) / (f.reads + f.writes)
           AS bytes_per_access,  -- REAL: The mean size of its reads and writes.
       rank() OVER (ORDER BY 1.0 * f.instructions / i.counted_instructions
                             * (i.counted_instructions - i.nonlocal_instructions) DESC)
           AS offload_rank  -- INTEGER: 1 for the largest instructions * (1 - nonlocal_ratio).
FROM _intensity i JOIN functions f ON f.id = i.function_id;
