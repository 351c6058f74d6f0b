// Notices on the modules that lack names, files or lines.
#include <sqlite3.h>

#include "memq/tables/binaries.h"
#include "memq/tables/columns.h"
#include "memq/tables/notices.h"

// A library that is loaded again is another module.
static bool is_first_of_its_path(uint32_t id) {
    uint32_t first = 1;
    while (strcmp(MODULES[first].path, MODULES[id].path) != 0) first++;
    return first == id;
}

void notices_add_about_debug_info(struct notices *notices) {
    sqlite3_str *bare = sqlite3_str_new(NULL);
    binaries_lock();
    for (uint32_t id = 1; id < MODULE_COUNT; id++) {
        struct binary *binary = binaries_of(id);
        const char *name = basename(MODULES[id].path);
        if (!binary)
            notices_add(notices, "module_missed", "%s could not be read, so its code has no names.",
                        MODULES[id].path);
        else if (binary_debug_problem(binary))
            notices_add(notices, "bad_debug_info", "%s has no files or lines: %s.", name,
                        binary_debug_problem(binary));
        else if (binary_has_split_dwarf(binary) && is_first_of_its_path(id))
            notices_add(
                notices, "split_debug_info",
                "%s was built with -gsplit-dwarf, which memq does not read: inlined code has its own line "
                "but its caller's name, and there are no locals or types.",
                name);
        else if (!binary_info(binary)->has_debug_info && !binary_info(binary)->is_runtime &&
                 is_first_of_its_path(id))
            sqlite3_str_appendf(bare, "%s%s", sqlite3_str_length(bare) ? ", " : "", name);
    }
    binaries_unlock();
    if (sqlite3_str_length(bare))
        notices_add(notices, "no_debug_info", "No debug info, so no files or lines, for %s.",
                    sqlite3_str_value(bare));
    sqlite3_free(sqlite3_str_finish(bare));
}
