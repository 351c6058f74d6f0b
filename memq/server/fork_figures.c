#include "memq/server/fork_figures.h"

#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#include "memq/server/program/link.h"
#include "memq/server/service/service.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/tables.h"

// Each child saves a copy. This level leaves about a third, and the slower ones little less.
static void *compress(const void *image, size_t *size) {
    size_t capacity = ZSTD_compressBound(*size);
    void *packed = malloc(capacity);
    if (packed && !ZSTD_isError(*size = ZSTD_compress(packed, capacity, image, *size, 1))) return packed;
    free(packed);
    return NULL;
}

// The one server that all descendants know of is the one that read the first module.
static pid_t first_server(void) { return MODULE_COUNT > 1 ? MODULES[1].server_pid : 0; }

void fork_figures_inherit(void) { binaries_search.sharing_pid = first_server(); }

void fork_figures_share_dwarf(void) {
    struct picoql_error error;
    if (!picoql_server_hold(service.server, &error)) return;
    for (uint32_t id = 1; id < MODULE_COUNT && first_server() == getpid(); id++)
        if (binaries_of(id)) binary_share_dwarf(binaries_of(id));
    picoql_server_release(service.server);
}

void fork_figures_answer(const struct link_request *request) {
    struct picoql_error error;
    void *image = NULL;
    size_t size = 0;
    if (picoql_server_hold(service.server, &error)) {
        image = picoql_serialize(service.schema, tables_is_inherited, &size, &error);
        picoql_server_release(service.server);
    }
    void *packed = image ? compress(image, &size) : NULL;
    sqlite3_free(image);
    link_answer(request, packed, packed ? (int64_t)size : 0, packed, packed ? size : 0);
    free(packed);
}
