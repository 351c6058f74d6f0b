-- Picks each site's Place anew, passing over the functions in temp._extra_allocator_patterns too. A site with
-- no frame left keeps the Place that it had.
CREATE TEMP VIEW _site_places AS
SELECT s.id AS site_id,
       ifnull((SELECT f.place_id
               FROM _stacks stack
               CROSS JOIN json_each(stack.frame_ids) item
               CROSS JOIN _frames f ON f.id = item.value
               CROSS JOIN _places p ON p.id = f.place_id
               WHERE stack.id = s.stack_id AND NOT f.is_allocator
                 AND NOT EXISTS (SELECT 1 FROM _extra_allocator_patterns WHERE p.function GLOB pattern)
               ORDER BY f.is_runtime, item.key
               LIMIT 1),
              s.place_id) AS place_id
FROM _sites s;
