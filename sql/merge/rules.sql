-- How each table and column of a profile is merged; plan.sql turns this into statements. A profile with a
-- table or column that is not named here is refused.

-- In the order of merging: a table comes after those whose ids it holds.
--   interned  Equal rows are one, under a new id.
--   matched   Rows with equal keys are combined, under a new id. Those of one profile stay apart, and pair up
--             in order: two functions of one name may call each other, and their totals would count that twice.
--   paired    Likewise, but sites.sql says which rows belong together.
--   summed    Rows with equal keys are combined.
--   kept      Every row is copied.
-- `source` is what stands for the table in a profile that is not merged.
CREATE TEMP TABLE tables(name TEXT UNIQUE, kind TEXT, source TEXT, whole TEXT);
INSERT INTO tables(name, kind) VALUES
    ('process', 'summed'), ('analyses', 'summed'), ('notices', 'kept'), ('_ancestry', 'kept'), ('modules', 'matched'),
    ('_places', 'interned'), ('_frames', 'interned'), ('_stacks', 'interned'),
    ('threads', 'kept'), ('_thread_allocators', 'kept'), ('phases', 'kept'),
    ('functions', 'matched'), ('_call_edges', 'summed'), ('_lines', 'summed'), ('_basic_blocks', 'summed'),
    ('_intensity', 'summed'),
    ('_sites', 'paired'), ('sizes', 'summed'), ('realloc_sizes', 'summed'), ('_accesses', 'summed'),
    ('lifetimes', 'summed'), ('_inlined_work', 'summed'), ('_inlined_functions', 'summed'),
    ('_leaks', 'kept'),
    ('variables', 'matched'), ('_variable_accesses', 'summed'), ('_types', 'matched'), ('fields', 'matched'),
    ('_field_accesses', 'summed'), ('_heap_types', 'summed'), ('_heap_fields', 'matched'),
    ('caches', 'summed'), ('_line_misses', 'summed'), ('_access_misses', 'summed'),
    ('_inlined_variable_accesses', 'summed'), ('_inlined_field_accesses', 'summed'), ('_inlined_misses', 'summed'),
    ('_errors', 'matched'),
    ('_flows', 'summed'), ('thread_flows', 'kept'), ('shared_cache_lines', 'kept'), ('_contended_lines', 'kept'),
    ('_cache_line_users', 'kept'),
    ('_loops', 'matched'), ('_dependences', 'summed'), ('_patterns', 'summed'), ('contexts', 'kept'),
    ('context_flows', 'kept'),
    ('process_timeline', 'kept');
UPDATE tables SET source = iif(name = 'process_timeline', 'timeline', iif(name = '_types', 'fields', name));

-- `combined` is what a column of a combined row becomes, where $ is the column's name. `reduced` is what it becomes
-- when the rows that forked children inherited are taken out, where gone_$ is their `total`.
CREATE TEMP TABLE rules(rule TEXT PRIMARY KEY, combined TEXT, total TEXT, reduced TEXT, note TEXT);
INSERT INTO rules(rule, combined, note) VALUES
    ('id', NULL, NULL),
    ('key', NULL, NULL),
    ('trait', NULL, NULL),  -- A key whose value may change while the program runs.
    ('copy', NULL, NULL),
    ('first', NULL, NULL),
    ('none', NULL, 'NULL here, since it does not add up.'),
    ('any', 'ifnull($, excluded.$)', NULL),
    ('same', 'iif($ IS excluded.$, $, NULL)', 'NULL where the processes differ.'),
    ('min', 'coalesce(min($, excluded.$), $, excluded.$)', NULL),
    ('max', 'coalesce(max($, excluded.$), $, excluded.$)', NULL),
    -- A grade below 20 is not serial, and then a profile that has none leaves the verdict open.
    ('worst', 'iif(max(ifnull($, 0), ifnull(excluded.$, 0)) >= 20, max(ifnull($, 0), ifnull(excluded.$, 0)),
                   max($, excluded.$))', NULL),
    ('whole_sum', '$ + excluded.$', NULL);  -- Nothing is taken out of it.
INSERT INTO rules(rule, combined, total, reduced) VALUES
    -- Byte states can fall: each of several children may be the first to write a byte of its copy of a block.
    ('sum', '$ + excluded.$', 'sum($)', 'max(0, $ - ifnull(gone_$, 0))'),
    ('mean_of_freed', '(ifnull($ * frees, 0) + ifnull(excluded.$ * excluded.frees, 0)) / (frees + excluded.frees)',
     'total($ * frees)', '($ * frees - gone_$) / (frees - gone_frees)'),
    -- A sum where several rows may have one key. Each gives up its share of what that key inherited.
    ('shared_sum', '$ + excluded.$', 'sum($)', NULL),
    -- What is live, which forks.sql and blocks.sql reduce.
    ('held', '$ + excluded.$', 'sum($)', NULL);

CREATE TEMP TABLE treatments(table_name TEXT, rule TEXT, names TEXT);
INSERT INTO treatments VALUES
    ('process', 'none', 'pid parent_pid peak_bytes peak_at peak_mapped_bytes'),
    ('process', 'same', 'command state exit_code signal stack_limit'),
    ('process', 'sum', 'instructions COUNTS allocs frees allocated_bytes dropped_objects'),
    ('process', 'held', 'live_objects live_bytes mapped_bytes overhead_bytes'),
    ('process', 'whole_sum', 'inherited_instructions inherited_allocs inherited_allocated_bytes children'),
    ('analyses', 'key', 'name'), ('analyses', 'min', 'enabled'),
    ('notices', 'copy', 'kind message'),
    ('_ancestry', 'copy', 'forks_back run_id instructions last_object_id'), ('_ancestry', 'none', 'tables'),
    ('modules', 'id', 'id'), ('modules', 'key', 'path build_id'), ('modules', 'same', 'address size'),
    ('_places', 'id', 'id'), ('_places', 'key', 'function file line'),
    ('_frames', 'id', 'id'),
    ('_frames', 'key', 'place_id module address inlined in_runtime is_forwarder in_allocator'),
    ('_stacks', 'id', 'id'), ('_stacks', 'key', 'frame_ids'),
    ('threads', 'id', 'id'),
    ('threads', 'copy', 'name started_at ended_at peak_stack_bytes peak_stack_id'),
    ('threads', 'sum', 'instructions COUNTS allocs allocated_bytes'),
    ('_thread_allocators', 'key', 'thread_id allocator'), ('_thread_allocators', 'sum', 'allocs allocated_bytes'),
    ('phases', 'id', 'id'),
    ('phases', 'copy', 'name started_at ended_at peak_bytes'),
    ('phases', 'sum', 'instructions COUNTS allocs allocated_bytes'),
    ('process_timeline', 'copy', 'at seconds live_bytes max_live_bytes live_objects allocs frees mapped_bytes
                                  stack_bytes'),

    ('functions', 'id', 'id'), ('functions', 'key', 'module name signature file line'),
    ('functions', 'same', 'address'), ('functions', 'sum', 'calls instructions COUNTS total_instructions'),
    ('_call_edges', 'key', 'caller_id callee_id'), ('_call_edges', 'sum', 'calls total_instructions'),
    ('_lines', 'key', 'function_id place_id'), ('_lines', 'sum', 'instructions COUNTS'),
    ('_basic_blocks', 'key', 'function_id place_id address'), ('_basic_blocks', 'sum', 'executions instructions'),
    ('_intensity', 'key', 'function_id'),
    ('_intensity', 'sum', 'counted_instructions stack_bytes memory_instructions nonlocal_instructions'),

    ('_sites', 'id', 'id'), ('_sites', 'key', 'fingerprint kind'),
    ('_sites', 'first', 'stack_id place_id allocator is_changeable'), ('_sites', 'any', 'type'),
    ('_sites', 'sum', 'allocs frees allocated_bytes COUNTS unwritten_bytes untouched_bytes unread_bytes
                       temporary_allocs reallocs realloc_copied_bytes container_growths container_copied_bytes
                       continued_bytes'),
    ('_sites', 'sum', 'spare_bytes'), ('_sites', 'whole_sum', 'peak_share'),
    ('_sites', 'any', 'shape caller_place_id growth_place_id is_shrinking grows_large'),
    ('_sites', 'none', 'unused_at_peak spare_at_peak unread_at_peak outgrown_at_peak live_since_peak'),
    ('_sites', 'held', 'live_objects live_bytes'),
    ('_sites', 'none', 'peak_bytes peak_objects bytes_at_peak objects_at_peak timeline'),
    ('_sites', 'min', 'min_size min_lifetime'),
    ('_sites', 'max', 'max_size max_lifetime has_hosts'), ('_sites', 'mean_of_freed', 'mean_lifetime'),
    ('sizes', 'key', 'site_id min_size max_size'), ('sizes', 'sum', 'allocs'),
    ('realloc_sizes', 'key', 'site_id old_size new_size'), ('realloc_sizes', 'sum', 'count'),
    ('lifetimes', 'key', 'site_id min_size min_lifetime'), ('lifetimes', 'sum', 'frees'),
    ('_inlined_work', 'key', 'function_id place_id site_id object_kind'),
    ('_inlined_work', 'sum', 'instructions COUNTS'),
    ('_inlined_functions', 'key', 'name file line'),
    ('_accesses', 'key', 'function_id place_id site_id object_kind'), ('_accesses', 'sum', 'COUNTS'),
    ('_leaks', 'id', 'object_id'), ('_leaks', 'copy', 'site_id size kind held_by root retained_bytes'),

    ('variables', 'id', 'id'), ('variables', 'key', 'module name kind function file line type size'),
    ('variables', 'same', 'address'), ('variables', 'sum', 'COUNTS'),
    ('_variable_accesses', 'key', 'variable_id function_id place_id'), ('_variable_accesses', 'sum', 'COUNTS'),
    ('_types', 'id', 'id'), ('_types', 'key', 'layout'),
    ('fields', 'id', '_id'), ('fields', 'key', 'type_id type field field_type byte_offset size bit_offset bit_size'),
    ('fields', 'sum', 'COUNTS copying_reads'),
    ('_field_accesses', 'key', 'field_id site_id function_id place_id'), ('_field_accesses', 'sum', 'COUNTS'),
    ('_heap_types', 'key', 'id'), ('_heap_types', 'first', 'name size packed_size site_id'),
    ('_heap_types', 'max', 'elements'),

    ('caches', 'key', 'name size associativity line_size'), ('caches', 'same', 'source'),
    ('_line_misses', 'key', 'function_id place_id'),
    ('_line_misses', 'sum', 'd1_read_misses d1_write_misses i1_misses ll_misses ll_data_misses branches mispredicts'),
    ('_access_misses', 'key', 'function_id place_id site_id object_kind'),
    ('_access_misses', 'sum', 'd1_read_misses d1_write_misses ll_misses'),
    ('_inlined_misses', 'key', 'function_id place_id'),
    ('_inlined_misses', 'sum', 'd1_read_misses d1_write_misses ll_misses'),

    ('_errors', 'id', 'id'), ('_errors', 'key', 'kind stack_id'), ('_errors', 'sum', 'count'),
    ('_errors', 'first', 'place_id free_place_id at address size parameter thread_id object_id object_size
                          byte_offset site_id free_stack_id'),

    ('_flows', 'key', 'producer_function_id consumer_function_id object_kind site_id variable address'),
    ('_flows', 'sum', 'bytes addresses fresh_bytes'),
    ('thread_flows', 'key', 'producer_thread_id consumer_thread_id'), ('thread_flows', 'sum', 'bytes'),
    ('shared_cache_lines', 'key', 'address'), ('shared_cache_lines', 'shared_sum', 'writes'),
    ('shared_cache_lines', 'copy', 'object_kind site_id name threads false_sharing contended users'),
    ('_contended_lines', 'key', 'object_kind site_id name place_id'), ('_contended_lines', 'shared_sum', 'writes'),
    ('_contended_lines', 'copy', 'threads users'),
    ('_cache_line_users', 'key', 'address thread_id name site_id'), ('_cache_line_users', 'sum', 'reads writes'),
    ('_cache_line_users', 'copy', 'byte_offset place_id'),

    ('_loops', 'id', 'id'), ('_loops', 'key', 'function_id place_id address depth'), ('_loops', 'first', 'parent_id'),
    ('_loops', 'sum', 'entries iterations total_instructions span_instructions'),
    ('_loops', 'min', 'min_trips'), ('_loops', 'max', 'max_trips carried'),
    ('_loops', 'worst', 'grade'), ('_loops', 'same', 'clause'), ('_dependences', 'trait', 'via variable'),
    ('_dependences', 'key', 'loop_id kind source_place_id sink_place_id'),
    ('_dependences', 'trait', 'min_distance max_distance on_stack'), ('_dependences', 'shared_sum', 'count'),
    ('_patterns', 'key', 'loop_id place_id access size'), ('_patterns', 'trait', 'pattern stride outer_stride'),
    ('_patterns', 'shared_sum', 'count'),
    ('contexts', 'id', 'id'),
    ('contexts', 'copy', 'parent_id thread_id kind function_id function file line loop_id working_set_bytes
                          working_set_exact'),
    ('contexts', 'sum', 'entries iterations instructions total_instructions COUNTS'),
    ('context_flows', 'key', 'producer_context_id consumer_context_id'), ('context_flows', 'sum', 'bytes');
INSERT INTO treatments SELECT '_heap_fields', rule, names FROM treatments WHERE table_name = 'fields';
INSERT INTO treatments
SELECT '_inlined' || table_name, rule, names FROM treatments WHERE table_name IN ('_variable_accesses', '_field_accesses');

-- The columns that only a merged profile has. `value` is what one run gives, from the row `i` of its table.
CREATE TEMP TABLE additions(table_name TEXT, name TEXT, rule TEXT, value TEXT, doc TEXT);
INSERT INTO additions VALUES
    ('process', 'max_peak_bytes', 'max', 'i.peak_bytes', 'The highest peak of one process.'),
    ('process', 'sum_peak_bytes', 'whole_sum', 'i.peak_bytes', 'Their peaks added up: no more was ever live at once.'),
    ('_sites', 'max_peak_bytes', 'max', 'i.peak_bytes', 'Its highest peak in one process.'),
    ('_sites', 'sum_peak_bytes', 'whole_sum', 'i.peak_bytes', 'Its peaks added up: no more was ever live at once.'),
    ('_frames', 'build_id', 'key', '(SELECT build_id FROM input.modules WHERE path = i.module)', NULL),
    ('_ancestry', 'has_tables', 'copy', 'i.tables NOTNULL', NULL),
    ('_ancestry', 'base_object_id', 'copy', '0', NULL),  -- What was added to the ids of this process's objects.
    ('threads', 'local_id', 'copy', 'i.id', 'Its id in its own process, where 1 is the main thread.'),
    ('phases', 'local_id', 'copy', 'i.id', 'Its number in its own process, from 1.'),
    ('_errors', 'process_id', 'first', '1', 'The first process that had it; see `process_errors`.');

-- Tables with each process's part of a table of totals. They have all its columns but those `without`.
CREATE TEMP TABLE parts(name TEXT, whole TEXT, id_name TEXT, without TEXT);
INSERT INTO parts VALUES
    ('processes', 'process', NULL, ''),
    ('_process_sites', '_sites', 'site_id', 'fingerprint kind place_id allocator type continued_bytes is_changeable
                                             has_hosts spare_bytes shape caller_place_id growth_place_id is_shrinking
                                             unused_at_peak spare_at_peak unread_at_peak outgrown_at_peak
                                             live_since_peak peak_share grows_large timeline'),
    ('_process_functions', 'functions', 'function_id', 'name signature module file line'),
    ('_process_call_edges', '_call_edges', NULL, ''),
    ('_process_lines', '_lines', NULL, ''),
    ('_process_errors', '_errors', 'error_id', 'kind place_id free_place_id stack_id parameter free_stack_id');

-- The columns that hold ids, as GLOBs for table.column. The ids of a kept table are moved past those so far.
CREATE TEMP TABLE links(pattern TEXT, target TEXT);
INSERT INTO links VALUES
    ('*[._]place_id', '_places'), ('*[._]stack_id', '_stacks'), ('*.site_id', '_sites'),
    ('*[._]function_id', 'functions'), ('*.calle[er]_id', 'functions'), ('*.variable_id', 'variables'),
    ('*.type_id', '_types'), ('_heap_types.id', '_types'), ('*.field_id', 'fields'), ('*.error_id', '_errors'),
    ('*.loop_id', '_loops'), ('_loops.parent_id', '_loops'), ('*_context_id', 'contexts'),
    ('contexts.parent_id', 'contexts'), ('*[._]thread_id', 'threads'), ('*.process_id', 'processes'),
    ('_errors.object_id', '_leaks'), ('_process_errors.object_id', '_leaks'), ('_leaks.held_by', '_leaks'),
    ('_ancestry.*_object_id', '_leaks');

-- The columns that the profiles of an earlier release lack. They are NULL for those.
CREATE TEMP TABLE late_columns(table_name TEXT, name TEXT, type TEXT, doc TEXT);
INSERT INTO late_columns VALUES
    ('_sites', 'timeline', 'TEXT', NULL),
    ('process', 'peak_mapped_bytes', 'INTEGER', 'The most that it had mapped at once.'),
    ('_loops', 'grade', 'INTEGER', NULL),
    ('_loops', 'clause', 'TEXT', 'The OpenMP clauses that its verdict calls for.'),
    ('_dependences', 'via', 'TEXT', NULL),
    ('_dependences', 'variable', 'TEXT', 'The scalar or global that it went through.'),
    ('process', 'signal', 'INTEGER', 'The number of the signal that ended it, if one did.'),
    ('process', 'stack_limit', 'INTEGER', 'The --num-callers that it ran with; 0 if its stacks are whole.'),
    ('shared_cache_lines', 'users', 'TEXT', 'Up to three threads that use it most, in words, by their `local_id`.'),
    ('_contended_lines', 'users', 'TEXT', NULL);
INSERT INTO late_columns
SELECT '_sites', value, CASE value WHEN 'shape' THEN 'TEXT' WHEN 'peak_share' THEN 'REAL' ELSE 'INTEGER' END, NULL
FROM json_each('["spare_bytes", "unused_at_peak", "spare_at_peak", "unread_at_peak", "outgrown_at_peak",
                 "live_since_peak", "is_shrinking", "shape", "peak_share", "caller_place_id", "growth_place_id",
                 "grows_large"]');

-- The tables that they lack. A merge with such a profile has none.
CREATE TEMP TABLE late_tables(name TEXT);
INSERT INTO late_tables VALUES
    ('_inlined_variable_accesses'), ('_inlined_field_accesses'), ('_inlined_misses'),
    ('lifetimes'), ('_inlined_work'), ('_inlined_functions'), ('_cache_line_users');

-- The tables whose ids a server gives out itself, so that a child's differ from those in its parent's tables.
CREATE TEMP TABLE renumbered(name TEXT);
INSERT INTO renumbered VALUES ('_places'), ('variables'), ('_types'), ('fields'), ('_heap_fields');

-- The tables that are not carried over, and why.
CREATE TEMP TABLE omissions(name TEXT PRIMARY KEY, reason TEXT);
WITH reasons(names, reason) AS (VALUES
    ('["timeline", "site_timeline", "timeline_peaks", "site_timeline_peaks"]',
     'merged processes share no timeline and no peak; see `process_timeline` and `process_sites`'),
    ('["_objects", "shadow", "pointers"]',
     'a merged profile has no single objects but those in `leaks`; `processes` names the profiles that do'))
INSERT INTO omissions SELECT value, reason FROM reasons, json_each(names);
