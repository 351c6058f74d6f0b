#include "memq/server/fork_figures.h"

#include <string.h>

#include "memq/common/array.h"
#include "memq/server/link.h"
#include "memq/server/service.h"

// Nothing in these is subtracted, and those with a row per object would make a fork slow.
static bool is_wanted(const char *table) {
    static const char *const others[] = {"_objects", "_leaks",        "pointers", "shadow",
                                         "timeline", "site_timeline", "notices",  "_frames",
                                         "_stacks",  "_ancestry",     "_tables",  "_columns"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(table, others[i]) == 0) return false;
    return true;
}

void fork_figures_answer(const struct link_request *request) {
    struct picoql_error error;
    void *image = NULL;
    size_t size = 0;
    if (picoql_server_hold(service.server, &error)) {
        image = picoql_serialize(service.schema, is_wanted, &size, &error);
        picoql_server_release(service.server);
    }
    link_answer(request, image, image ? (int64_t)size : 0, image, image ? size : 0);
    sqlite3_free(image);
}
