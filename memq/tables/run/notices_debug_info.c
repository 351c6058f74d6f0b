// Notices on the modules that lack names, files or lines.
#include <errno.h>
#include <sqlite3.h>

#include "memq/tables/base/columns.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/run/notices.h"

// A library that is loaded again is another module.
static bool is_first_of_its_path(uint32_t id) {
    uint32_t first = 1;
    while (strcmp(MODULES[first].path, MODULES[id].path) != 0) first++;
    return first == id;
}

static const char *describe_download_error(int error) {
    switch (error) {
    case ETIME: return "the server was too slow; DEBUGINFOD_TIMEOUT=SECONDS waits longer";
    case ELIBACC: return "libdebuginfod is not installed";
    default: return strerror(error);
    }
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
        else if (binary_missing_split_dwarf(binary) && is_first_of_its_path(id))
            notices_add(notices, "split_debug_info",
                        "%s was built with split DWARF, but %s is missing or from another build, and is not "
                        "in %s.dwp. "
                        "Its inlined code may have its caller's name, and it has no locals or types.",
                        name, binary_missing_split_dwarf(binary), name);
        else if (!binary_info(binary)->has_debug_info && !binary_info(binary)->is_runtime &&
                 is_first_of_its_path(id))
            sqlite3_str_appendf(bare, "%s%s", sqlite3_str_length(bare) ? ", " : "", name);
    }
    binaries_unlock();
    if (sqlite3_str_length(bare))
        notices_add(notices, "no_debug_info", "No debug info, so no files or lines, for %s.",
                    sqlite3_str_value(bare));
    sqlite3_free(sqlite3_str_finish(bare));
    if (binaries_search.download_error)
        notices_add(notices, "debuginfod_failed",
                    "Debug info could not be downloaded from DEBUGINFOD_URLS: %s.",
                    describe_download_error(binaries_search.download_error));
}
