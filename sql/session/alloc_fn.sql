-- Picks each site's Place anew, passing over the functions in temp._extra_allocator_patterns too.

CREATE TEMP VIEW _places_outside AS
SELECT id FROM _places WHERE NOT EXISTS (SELECT 1 FROM _extra_allocator_patterns WHERE function GLOB pattern);

-- memq/common/place.h defines the choice, and takes a stack's frames innermost first. A site keeps its Place if that is
-- not passed over, or if no frame is left. Only interpreted frames have no address.
CREATE TEMP VIEW _walked_places AS
SELECT s.id AS site_id,
       coalesce((SELECT id FROM _places_outside WHERE id = s.place_id),
                (SELECT _choose_place(f.place_id, f.in_allocator OR f.is_forwarder, f.in_runtime, f.address ISNULL)
                 FROM _stacks stack
                 CROSS JOIN json_each(stack.frame_ids) item
                 CROSS JOIN _frames f ON f.id = item.value
                 CROSS JOIN _places_outside p ON p.id = f.place_id
                 WHERE stack.id = s.stack_id),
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

-- So that the profile's views read the one above.
PRAGMA copy_views_to_temp;
