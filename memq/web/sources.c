#include "memq/web/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/client/memory.h"
#include "memq/common/runtime_dir.h"
#include "memq/web/values.h"

enum { MAX_SOURCE_MIB = 16 };

// The second is for C++'s standard headers, which have no extension.
static const char *const source_patterns[] = {
    "*[!/"
    "].@(adb|ads|asm|c|c++|cc|cpp|cppm|cu|cuh|cxx|d|def|f|f03|f08|f77|f90|f95|for|go|h|h++|hh|hpp|hxx|inc|"
    "inl|ipp|ixx|l|m|mm|nim|pas|py|pyw|pyx|rs|s|swift|tcc|tpp|txx|y|zig)",
    "*/include/c++/*/+([a-z_])",
};

bool source_map_check(const char *const *map, struct picoql_error *error) {
    for (; *map; map++) {
        const char *equals = strchr(*map, '=');
        if (!equals || equals == *map || !equals[1])
            return picoql_fail(error, PICOQL_ERROR_FAILED, "--source-map takes OLD=NEW, not '%s'", *map);
    }
    return true;
}

static char *apply_map(const char *const *map, const char *path) {
    for (; *map; map++) {
        const char *equals = strchr(*map, '=');
        size_t length = equals - *map;
        while (length && (*map)[length - 1] == '/') length--;
        if (strncmp(path, *map, length) == 0 && path[length] == '/')
            return new_text("%s%s", equals + 1, path + length);
        if (length == 1 && **map == '.' && *path != '/') return new_text("%s/%s", equals + 1, path);
    }
    return new_text("%s", path);
}

// Names are qualified, so that no temporary table can stand in.
bool sources_list(struct target *target, const char *path, struct picoql_result *files,
                  struct picoql_error *error) {
    struct picoql_query query = {
        .sql = "WITH named(file, module, instructions) AS ("
               "  SELECT p.file, f.module, l.instructions FROM main._lines l"
               "  JOIN main._places p ON p.id = l.place_id LEFT JOIN main.functions f ON f.id = l.function_id"
               "  UNION ALL SELECT file, module, 0 FROM main.functions"
               "  UNION ALL SELECT file, NULL, 0 FROM main._places)"
               " SELECT CAST(file AS TEXT), CAST(max(module) AS TEXT) FROM named"
               " WHERE file = coalesce(:path, file) GROUP BY file ORDER BY total(instructions) DESC, file",
        .params = &(struct picoql_param){"path", picoql_text(path)},
        .param_count = 1,
    };
    if (target_query(target, &query, files, error)) return true;
    // A native run has no lines.
    query.sql =
        "SELECT CAST(file AS TEXT), CAST(max(module) AS TEXT)"
        " FROM (SELECT file, module FROM main.functions UNION ALL SELECT file, NULL FROM main._places)"
        " WHERE file = coalesce(:path, file) GROUP BY file ORDER BY count(*) DESC, file";
    return error->kind == PICOQL_ERROR_UNAVAILABLE && target_query(target, &query, files, error);
}

static bool is_newer(const struct stat *file, const char *other_path) {
    struct stat other;
    if (stat(other_path, &other) != 0) return false;
    if (file->st_mtim.tv_sec != other.st_mtim.tv_sec) return file->st_mtim.tv_sec > other.st_mtim.tv_sec;
    return file->st_mtim.tv_nsec > other.st_mtim.tv_nsec;
}

// A running program's socket was made when it started.
static bool is_newer_than_run(const struct stat *file, const struct target *target) {
    if (!target_is_live(target)) return is_newer(file, target->profile);
    struct runtime_entry *entries;
    size_t count;
    char *message;
    if (!runtime_dir_list(&entries, &count, &message)) {
        sqlite3_free(message);
        return false;
    }
    bool newer = false;
    for (size_t i = 0; i < count; i++)
        if (entries[i].pid == target->pid) newer = is_newer(file, entries[i].path);
    free(entries);
    return newer;
}

static bool has_source_name(const char *path) {
    for (size_t i = 0; i < COUNT_OF(source_patterns); i++)
        if (fnmatch(source_patterns[i], path, FNM_EXTMATCH | FNM_CASEFOLD) == 0) return true;
    return false;
}

// These return why the file is refused, or NULL.
static const char *read_open_file(int descriptor, struct stat *status, json_t **text) {
    if (fstat(descriptor, status) != 0) return strerror(errno);
    if (!S_ISREG(status->st_mode)) return "it is not a regular file";
    if (status->st_size > MAX_SOURCE_MIB << 20) return "it is too large to be source";
    char *bytes = new_array(status->st_size, 1);
    ssize_t size = read(descriptor, bytes, status->st_size);
    const char *refusal = size < 0 ? strerror(errno) : memchr(bytes, '\0', size) ? "it is not text" : NULL;
    if (!refusal) *text = value_to_json(picoql_text_n(bytes, size));
    free(bytes);
    return refusal;
}

static const char *read_resolved(const char *path, struct stat *status, json_t **text) {
    if (!has_source_name(path)) return "its name is not that of a source file";
    int descriptor =
        open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NOCTTY | O_NONBLOCK);  // A FIFO would block.
    if (descriptor < 0) return strerror(errno);
    const char *refusal = read_open_file(descriptor, status, text);
    close(descriptor);
    return refusal;
}

json_t *source_read(const struct target *target, const struct picoql_value *row, const char *const *map,
                    struct picoql_error *error) {
    char *path = apply_map(map, row[0].bytes), *resolved = realpath(path, NULL);
    struct stat status = {0};
    json_t *text = NULL;
    const char *refusal = resolved ? read_resolved(resolved, &status, &text) : strerror(errno);
    if (!text) picoql_fail(error, PICOQL_ERROR_BAD_FILE, "cannot show %s: %s", path, refusal);
    free(resolved);
    free(path);
    if (!text) return NULL;
    bool is_stale =
        (row[1].type == PICOQL_TEXT && is_newer(&status, row[1].bytes)) || is_newer_than_run(&status, target);
    return allocated(json_pack("{sosb}", "text", text, "stale", is_stale));
}
