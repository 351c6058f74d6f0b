#include "memq/tool/process/file_names.h"

#include "memq/recording/arena/basics.h"

#define refuse(option, format, ...) (VG_(fmsg)("%s: " format "\n", option, ##__VA_ARGS__), VG_(exit)(1))

static XArray *new_text(void) { return VG_(newXA)(VG_(malloc), "memq.names", VG_(free), 1); }

static HChar *finish(XArray *text) {
    VG_(addBytesToXA)(text, "", 1);
    HChar *copy = VG_(strdup)("memq.names", VG_(indexXA)(text, 0));
    VG_(deleteXA)(text);
    return copy;
}

static void add_literally(XArray *pattern, const HChar *text) {
    for (; *text; text++) VG_(xaprintf)(pattern, *text == '%' ? "%c%%" : "%c", *text);
}

// Returns the closing brace, or NULL if the variable is not set and may be missing.
static const HChar *add_variable(XArray *resolved, const HChar *option, const HChar *name,
                                 bool may_be_missing) {
    const HChar *end = VG_(strchr)(name, '}');
    if (!end) refuse(option, "%%q{ has no closing brace");
    HChar *variable = VG_(strdup)("memq.names", name);
    variable[end - name] = '\0';
    const HChar *value = VG_(getenv)(variable);
    if (!value && !may_be_missing) refuse(option, "the environment variable %s is not set", variable);
    if (value) add_literally(resolved, value);
    VG_(free)(variable);
    return value ? end : NULL;
}

HChar *file_name_resolve(const HChar *option, const HChar *pattern, const HChar *fallback) {
    XArray *resolved = new_text();
    for (const HChar *next = pattern; *next; next++) {
        if (*next != '%') {
            VG_(addBytesToXA)(resolved, next, 1);
        } else if (next[1] == 'p' || next[1] == '%') {
            VG_(addBytesToXA)(resolved, next++, 2);
        } else if (next[1] != 'q' || next[2] != '{') {
            refuse(option, "expected p, q{VAR} or %% after the %% in %s", pattern);
        } else if (!(next = add_variable(resolved, option, next + 3, fallback))) {
            VG_(deleteXA)(resolved);
            return VG_(strdup)("memq.names", fallback);
        }
    }
    return finish(resolved);
}

HChar *file_name_anchor(const HChar *option, const HChar *pattern) {
    XArray *anchored = new_text();
    // A name that starts with a variable is absolute if the variable is.
    HChar *resolved = file_name_resolve(option, pattern, NULL);
    if (*resolved != '/') {
        const HChar *directory = VG_(get_startup_wd)();
        if (!directory) refuse(option, "the current directory no longer exists; give an absolute path");
        add_literally(anchored, directory);
        if (!VG_STREQ(directory, "/")) add_literally(anchored, "/");
    }
    VG_(free)(resolved);
    VG_(xaprintf)(anchored, "%s", pattern);
    return finish(anchored);
}

HChar *file_name_for_process(const HChar *pattern) {
    XArray *path = new_text();
    for (; *pattern; pattern++) {
        if (*pattern == '%' && *++pattern == 'p')
            VG_(xaprintf)(path, "%d", VG_(getpid)());
        else
            VG_(addBytesToXA)(path, pattern, 1);
    }
    return finish(path);
}
