-- One row per producer, consumer (possibly the same), kind of memory and site. What the runtime libraries and
-- system calls move is charged to their caller. Needs --collect=flow.
-- extends: _flows
CREATE VIEW flows AS
SELECT (SELECT name FROM functions WHERE id = f.producer_function_id) AS producer,  -- TEXT: The writer's name.
       (SELECT name FROM functions WHERE id = f.consumer_function_id) AS consumer,  -- TEXT: The reader's name.
       f.producer_function_id, f.consumer_function_id, f.object_kind, f.site_id,
       sum(f.bytes) AS bytes, sum(f.addresses) AS addresses, sum(f.fresh_bytes) AS fresh_bytes
FROM _flows f
GROUP BY f.producer_function_id, f.consumer_function_id, f.object_kind, f.site_id;

-- One row per producer, consumer and global variable: the global rows of `flows`, split by symbol. Needs
-- --collect=flow.
-- extends: _flows
CREATE VIEW variable_flows AS
SELECT (SELECT name FROM functions WHERE id = f.producer_function_id) AS producer,  -- TEXT: The writer's name.
       (SELECT name FROM functions WHERE id = f.consumer_function_id) AS consumer,  -- TEXT: The reader's name.
       f.producer_function_id, f.consumer_function_id, f.variable, f.address,
       sum(f.bytes) AS bytes, sum(f.addresses) AS addresses, sum(f.fresh_bytes) AS fresh_bytes
FROM _flows f
WHERE f.object_kind = 'global'
GROUP BY f.producer_function_id, f.consumer_function_id, f.address, f.variable;

-- One row per function and kind of memory: what it takes from other functions, and gives them. Needs
-- --collect=flow.
-- extends: _flows
CREATE VIEW function_flows AS
SELECT function_id,  -- INTEGER: The machine function.
       (SELECT name FROM functions WHERE id = function_id) AS function,  -- TEXT: Its name.
       object_kind,
       sum(bytes * (side = 'in')) AS in_bytes,  -- INTEGER: Bytes that it read and another function wrote.
       sum(fresh_bytes * (side = 'in')) AS in_fresh_bytes,  -- INTEGER: The same without re-reads.
       sum(bytes * (side = 'out')) AS out_bytes,  -- INTEGER: Bytes that it wrote, as often as others read them.
       sum(fresh_bytes * (side = 'out')) AS out_fresh_bytes,  -- INTEGER: The same, once for each consumer.
       sum(bytes * (side = 'own')) AS own_bytes,  -- INTEGER: Bytes that it read and had written itself.
       sum(bytes * (side = 'initial')) AS initial_bytes  -- INTEGER: Bytes that it read and nothing had written.
FROM (SELECT consumer_function_id AS function_id, object_kind, bytes, fresh_bytes,
             CASE WHEN producer_function_id IS NULL THEN 'initial'
                  WHEN producer_function_id = consumer_function_id THEN 'own' ELSE 'in' END AS side
      FROM _flows
      UNION ALL
      SELECT producer_function_id, object_kind, bytes, fresh_bytes, 'out'
      FROM _flows WHERE producer_function_id <> consumer_function_id)
GROUP BY function_id, object_kind;

-- The flows, each with its site or variable in words.
CREATE VIEW _carried_flows AS
SELECT (SELECT name FROM functions WHERE id = f.producer_function_id) AS producer,
       (SELECT name FROM functions WHERE id = f.consumer_function_id) AS consumer,
       f.producer_function_id IS f.consumer_function_id AS is_own, f.object_kind, f.site_id,
       ifnull(f.variable, (SELECT function || ifnull(':' || line, '') FROM _site_lines WHERE site_id = f.site_id))
           AS through,
       sum(f.bytes) AS bytes, sum(f.addresses) AS addresses, sum(f.fresh_bytes) AS fresh_bytes
FROM _flows f
GROUP BY f.producer_function_id, f.consumer_function_id, f.object_kind, f.site_id, f.address, f.variable;

-- `memq merge` adds a column to `cache_line_users`, so the rest stand in a view of their own.
-- extends: _cache_line_users, _places
CREATE VIEW _cache_line_users_shown AS
SELECT u.address, u.thread_id, u.name, u.site_id, u.byte_offset, u.reads, u.writes, p.function, p.file, p.line
FROM _cache_line_users u LEFT JOIN _places p ON p.id = u.place_id;

-- One row per line of `shared_cache_lines`, thread, and variable or field that the thread used there, with the Place
-- of its most frequent access. Needs --collect=flow, and for fields --collect=variables too.
-- extends: _cache_line_users_shown
CREATE VIEW cache_line_users AS SELECT * FROM _cache_line_users_shown;

-- At the Place of the site, or else at the function that writes most. At worst, each write moves the line.
CREATE VIEW _sharing_advice AS
SELECT 'false_sharing' AS kind, place_id, site_id, 64 * writes AS bytes, writes AS count,
       printf('%d threads keep to their own bytes of %s in %s, and write there %,d times%s. %s', threads,
              iif(lines = 1, 'a cache line', printf('%,d cache lines', lines)),
              coalesce(name, iif(site_id IS NULL, object_kind || ' memory', 'these blocks')), writes,
              iif(lines = 1, ': ', '. In the busiest, ') || users,
              'Align each thread''s part to 64 bytes.') AS message,
       0 AS peak_bytes
FROM (SELECT ifnull(p.place_id, c.place_id) AS place_id, min(c.site_id) AS site_id, c.object_kind, c.name,
             count(*) AS lines, max(c.threads) AS threads, sum(c.writes) AS writes,
             max(c.users) FILTER (WHERE c.turn = 1) AS users
      FROM (SELECT *, row_number() OVER (PARTITION BY object_kind, site_id, name, iif(site_id IS NULL, place_id, 0)
                                         ORDER BY writes DESC, users) AS turn
            FROM _contended_lines) c
      LEFT JOIN _site_places p ON p.site_id = c.site_id
      WHERE c.site_id IS NULL OR (SELECT is_changeable FROM _sites WHERE id = c.site_id)
      GROUP BY 1, c.object_kind, c.name)
WHERE writes >= 100;
