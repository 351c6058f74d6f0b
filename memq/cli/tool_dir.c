#include "memq/cli/tool_dir.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "memq/client/memory.h"
#include "memq/client/messages.h"

static char *resolve(const char *bin_dir, const char *relative) {
    char *path = new_text("%s/%s", bin_dir, relative);
    char *resolved = realpath(path, NULL);
    free(path);
    return resolved;
}

static char *find_from(const char *bin_dir, struct picoql_error *error) {
    char *found = resolve(bin_dir, "../tooldir");
    if (!found) found = resolve(bin_dir, MEMQ_BIN_TO_TOOL_DIR);
    if (!found) {
        picoql_fail(error, PICOQL_ERROR_FAILED, "the Valgrind tool is not in %s/%s; run `make install` again",
                    bin_dir, MEMQ_BIN_TO_TOOL_DIR);
        return NULL;
    }
    if (!strpbrk(found, " :")) return found;
    picoql_fail(error, PICOQL_ERROR_FAILED,
                "LD_PRELOAD cannot name a path with a space or colon, so no allocation would be seen; "
                "move memq out of %s",
                found);
    free(found);
    return NULL;
}

char *tool_dir_find(struct picoql_error *error) {
    char *self = realpath("/proc/self/exe", NULL);
    if (!self) {
        fail_on_file(error, "resolve", "/proc/self/exe");
        return NULL;
    }
    char *found = find_from(dirname(self), error);
    free(self);
    return found;
}
