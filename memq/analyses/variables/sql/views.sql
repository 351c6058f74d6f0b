-- One row per variable and source line that touched it. Needs --collect=variables.
-- extends: _variable_accesses, _places
CREATE VIEW variable_accesses AS
SELECT a.variable_id,
       v.name AS variable,  -- TEXT: Its name.
       a.function_id, p.function, p.file, p.line, a.reads, a.writes, a.read_bytes, a.written_bytes
FROM _variable_accesses a JOIN variables v ON v.id = a.variable_id JOIN _places p ON p.id = a.place_id;

-- One row per field, site and source line that touched it. A wide access counts for each field that it covers.
-- Needs --collect=variables.
-- extends: _field_accesses, fields, _places
CREATE VIEW field_accesses AS
SELECT f.type_id, f.type, f.field, f.byte_offset, a.site_id, a.function_id, p.function, p.file, p.line,
       a.reads, a.writes, a.read_bytes, a.written_bytes
FROM _field_accesses a JOIN fields f ON f._id = a.field_id JOIN _places p ON p.id = a.place_id;

-- As `variable_accesses`, for inlined library code alone, at the line of the program's own code that called it.
-- Needs --collect=variables.
-- extends: _inlined_variable_accesses, _places
CREATE VIEW inlined_variable_accesses AS
SELECT a.variable_id,
       v.name AS variable,  -- TEXT: Its name.
       a.function_id, p.function, p.file, p.line, a.reads, a.writes, a.read_bytes, a.written_bytes
FROM _inlined_variable_accesses a JOIN variables v ON v.id = a.variable_id JOIN _places p ON p.id = a.place_id;

-- As `field_accesses`, for inlined library code alone, at the line of the program's own code that called it.
-- Needs --collect=variables.
-- extends: _inlined_field_accesses, fields, _places
CREATE VIEW inlined_field_accesses AS
SELECT f.type_id, f.type, f.field, f.byte_offset, a.site_id, a.function_id, p.function, p.file, p.line,
       a.reads, a.writes, a.read_bytes, a.written_bytes
FROM _inlined_field_accesses a JOIN fields f ON f._id = a.field_id JOIN _places p ON p.id = a.place_id;

-- The rest is advice about types, for `findings`; docs/reference/findings.md has the thresholds.

-- A field is hot with a tenth of the hottest one's use. An array is walked, not fetched, so a long one never is.
CREATE VIEW _field_uses AS
SELECT *, uses > 0 AND size <= 64 AND 10 * uses >= max(uses * (size <= 64)) OVER (PARTITION BY type_id) AS is_hot
FROM (SELECT _id, type_id, field, byte_offset, size, bit_size, reads - copying_reads AS true_reads,
             max(reads + writes - 2 * copying_reads, reads - copying_reads) AS uses
      FROM _heap_fields
      WHERE field IS NOT NULL AND size > 0);

-- Members of a union share their reads, and so do bit-fields, so whatever is left unread can be had back. A
-- type of which nothing is read is the heap's `unread` or `unwritten`.
CREATE VIEW _unread_fields AS
SELECT type_id, group_concat(field, ', ') AS names, count(*) AS count, sum(new_bytes) AS bytes
FROM (SELECT type_id, field,
             max(0, byte_offset + size - max(byte_offset, ifnull(max(byte_offset + size) OVER (
                 PARTITION BY type_id ORDER BY _id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0))) AS new_bytes
      FROM _field_uses u
      WHERE true_reads = 0 AND field NOT GLOB '*vptr*' AND field NOT GLOB '*._[A-Z_]*' AND field NOT GLOB '(*'
        AND type_id IN (SELECT type_id FROM _field_uses WHERE true_reads)
        AND NOT EXISTS (SELECT 1 FROM _heap_fields r
                        WHERE r.type_id = u.type_id AND r.field IS NOT NULL AND r.reads > r.copying_reads
                          AND r.byte_offset < u.byte_offset + u.size AND u.byte_offset < r.byte_offset + r.size))
GROUP BY type_id;

-- The insides of a member such as a std::string go by the member's name.
CREATE VIEW _hot_fields AS
SELECT type_id,
       replace(group_concat(DISTINCT substr(field, 1,
                                            min(instr(field || '._M_', '._M_'), instr(field || '.__', '.__')) - 1)),
               ',', ', ') AS names,
       sum(size) AS bytes, sum(uses) AS uses,
       count(DISTINCT byte_offset / 64) AS lines, (sum(size) + 63) / 64 AS least_lines
FROM _field_uses
WHERE is_hot
GROUP BY type_id;

CREATE VIEW _field_advice AS
SELECT a.kind, p.place_id, a.site_id, a.bytes, a.count, a.message,
       -- The share of the elements that are live at the heap's peak is taken from the type's largest site.
       iif(a.kind = 'spread_fields', 0,
           (SELECT CAST(round(1.0 * a.bytes * bytes_at_peak / s.peak_bytes) AS INTEGER)
            FROM _sites s WHERE s.id = a.site_id)) AS peak_bytes
FROM (SELECT 'unread_field' AS kind, t.site_id, u.bytes * t.elements AS bytes, t.elements AS count,
             printf('Nothing in this run reads %s of %s: %,d of its %,d bytes, in %,d allocated at once. Drop %s.',
                    u.names, t.name, u.bytes, t.size, t.elements, iif(u.count = 1, 'it', 'them')) AS message
      FROM _unread_fields u JOIN _heap_types t ON t.id = u.type_id
      UNION ALL
      SELECT 'spread_fields', t.site_id, 64 * (h.lines - h.least_lines) * t.elements, t.elements,
             printf('The hot fields of %s (%s) lie in %d cache lines, and would fit in %d. Put them side by side.',
                    t.name, h.names, h.lines, h.least_lines)
      FROM _hot_fields h JOIN _heap_types t ON t.id = h.type_id
      WHERE h.uses >= 10 * t.elements
      UNION ALL
      SELECT 'padding', site_id, (size - packed_size) * elements, elements,
             printf('%s takes %,d bytes, in %,d allocated at once. Order %s by alignment, and it takes %,d.',
                    name, size, elements,
                    iif(name GLOB 'struct std::*', 'the members of its key and value', 'its members'),
                    packed_size)
      FROM _heap_types) a
CROSS JOIN _site_places p ON p.site_id = a.site_id
WHERE a.bytes >= 16384;
