#include "memq/web/mark.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/client/memory.h"
#include "memq/client/messages.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *folder, *path;

static bool make_folder(struct picoql_error *error) {
    const char *parent = getenv("TMPDIR");
    char *name = new_text("%s/memq-mark-XXXXXX", parent && *parent ? parent : P_tmpdir);
    if (!mkdtemp(name)) {
        fail_on_file(error, "create", name);
        free(name);
        return false;
    }
    folder = name;
    path = new_text("%s/baseline", folder);
    return true;
}

const char *mark_save(struct target *target, struct picoql_error *error) {
    pthread_mutex_lock(&lock);
    bool has_folder = folder || make_folder(error);
    pthread_mutex_unlock(&lock);
    return has_folder && target_save(target, path, error) ? path : NULL;
}

void mark_remove(void) {
    pthread_mutex_lock(&lock);
    if (folder) {
        unlink(path);
        rmdir(folder);
    }
    pthread_mutex_unlock(&lock);
}
