-- Each distinct frame once. The view `frames` repeats it for every stack, which is twenty times the rows.
SELECT f.id, p.function, p.file, p.line, f.module, f.address, f.inlined, f.in_allocator,
       f.in_runtime OR f.is_forwarder
FROM _frames f JOIN _places p ON p.id = f.place_id
ORDER BY f.id;
