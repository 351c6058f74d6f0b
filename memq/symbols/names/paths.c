#include "memq/symbols/names/paths.h"

#include <stdio.h>

#include "memq/symbols/base/pools.h"

static void normalise(char *path) {
    char *start = path + (path[0] == '/');
    char *floor = start;  // a relative path keeps its leading `..` components, which end here
    char *out = start;
    for (const char *in = start; *in; in += *in == '/') {
        size_t length = strcspn(in, "/");
        bool is_here = length == 0 || (length == 1 && in[0] == '.');
        bool is_up = length == 2 && starts_with(in, "..");
        if (is_up && out > floor) {
            char *slash = memrchr(floor, '/', out - floor);
            out = slash ? slash : floor;
        } else if (!is_here && !(is_up && start > path)) {
            if (out > start) *out++ = '/';
            out = (char *)memmove(out, in, length) + length;
            if (is_up) floor = out;
        }
        in += length;
    }
    *out = '\0';
}

char *source_path(const char *directory, const char *file) {
    // libdw has already put the directory before the files that lie directly in it.
    bool is_complete = file[0] == '/' || !directory || !directory[0] ||
                       (starts_with(file, directory) && file[strlen(directory)] == '/');
    char *path;
    if (asprintf(&path, "%s%s%s", is_complete ? "" : directory, is_complete ? "" : "/", file) < 0)
        return NULL;
    normalise(path);
    return path;
}
