-- Picks each site's Place anew, passing over the functions in temp._extra_allocator_patterns too.

CREATE TEMP VIEW _places_outside AS
SELECT id FROM _places WHERE NOT EXISTS (SELECT 1 FROM _extra_allocator_patterns WHERE function GLOB pattern);

-- A stack's rows come innermost first.
CREATE TEMP VIEW _frames_outside AS
SELECT stack.id AS stack_id, f.place_id, f.in_runtime
FROM _stacks stack
CROSS JOIN json_each(stack.frame_ids) item
CROSS JOIN _frames f ON f.id = item.value
CROSS JOIN _places_outside p ON p.id = f.place_id
WHERE NOT (f.in_allocator OR f.is_forwarder);

-- A site with no frame left keeps the Place that it had.
CREATE TEMP VIEW _walked_places AS
SELECT s.id AS site_id,
       coalesce((SELECT id FROM _places_outside WHERE id = s.place_id),
                (SELECT place_id FROM _frames_outside WHERE stack_id = s.stack_id AND NOT in_runtime LIMIT 1),
                (SELECT place_id FROM _frames_outside WHERE stack_id = s.stack_id LIMIT 1),
                s.place_id) AS place_id
FROM _sites s;

-- The sites so far are walked once. Only those that a running program adds later are walked at each use.
CREATE TEMP TABLE _kept_places(site_id INTEGER PRIMARY KEY, place_id INTEGER);
INSERT INTO _kept_places SELECT site_id, place_id FROM _walked_places;

CREATE TEMP VIEW _site_places AS
SELECT s.id AS site_id,
       ifnull((SELECT place_id FROM _kept_places WHERE site_id = s.id),
              (SELECT place_id FROM _walked_places WHERE site_id = s.id)) AS place_id
FROM _sites s;
