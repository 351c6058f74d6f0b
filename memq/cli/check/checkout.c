#include "memq/cli/check/checkout.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "memq/client/memory.h"

static bool has_git(const char *folder) {
    char *path = new_text("%s/.git", folder);
    bool has = access(path, F_OK) == 0;
    free(path);
    return has;
}

// NULL if even the working folder is gone.
static char *find_top(void) {
    char *folder = realpath(".", NULL);
    for (char *slash; folder && (slash = strrchr(folder, '/')); *slash = '\0')
        if (has_git(folder)) return folder;
    free(folder);
    const char *workspace = getenv("GITHUB_WORKSPACE");
    folder = workspace ? realpath(workspace, NULL) : NULL;
    return folder ? folder : realpath(".", NULL);
}

// Debug info can have `..` and links in a path. A relative one comes of -ffile-prefix-map, and starts at the
// top if it is the project's at all.
static char *resolve(const char *top, const char *file) {
    char *path = *file == '/' || !top ? new_text("%s", file) : new_text("%s/%s", top, file);
    char *resolved = realpath(path, NULL);
    free(path);
    return resolved ? resolved : new_text("%s", file);
}

static char *path_within(const char *folder, const char *path) {
    size_t length = folder ? strlen(folder) : 0;
    bool is_within = folder && strncmp(path, folder, length) == 0 && path[length] == '/';
    return is_within ? new_text("%s", path + length + 1) : NULL;
}

char *checkout_path(const char *file) {
    char *top = find_top(), *path = resolve(top, file), *within = path_within(top, path);
    free(path);
    free(top);
    return within;
}

char *checkout_path_from_here(const char *file) {
    char *top = find_top(), *path = resolve(top, file), *here = realpath(".", NULL);
    char *within = path_within(here, path);
    free(here);
    free(top);
    if (!within) return path;
    free(path);
    return within;
}
