#include "memq/server/profile_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "memq/common/profile_format.h"
#include "memq/tables/leak_scan.h"
#include "memq/tables/tables.h"

static int name_lock = -1;

static bool is_discarded(const char *path) { return !strcmp(path, "/dev/null"); }

static bool cannot_write(const char *path, const char *cause, struct picoql_error *error) {
    return picoql_fail(error, PICOQL_ERROR_FAILED, "cannot write the profile %s: %s", path, cause);
}

// Saving ends with a rename, which must replace neither a device nor a link.
static bool resolve(const char *path, char resolved[PATH_MAX], struct picoql_error *error) {
    if (strlen(path) >= PATH_MAX) return cannot_write(path, strerror(ENAMETOOLONG), error);
    struct stat status;
    if (stat(path, &status) == 0) {
        if (!S_ISREG(status.st_mode))
            return cannot_write(
                path, S_ISDIR(status.st_mode) ? "it is a directory" : "it is not a regular file", error);
        return (access(path, W_OK) == 0 && realpath(path, resolved)) ||
               cannot_write(path, strerror(errno), error);
    }
    if (errno != ENOENT) return cannot_write(path, strerror(errno), error);
    snprintf(resolved, PATH_MAX, "%s", path);
    return true;
}

static bool try_creating_beside(const char *path, struct picoql_error *error) {
    char trial[PATH_MAX + sizeof ".XXXXXX"];
    snprintf(trial, sizeof trial, "%s.XXXXXX", path);
    int fd = mkstemp(trial);
    if (fd < 0) return cannot_write(path, strerror(errno), error);
    unlink(trial);
    close(fd);
    return true;
}

void profile_file_give_up(void) {
    if (name_lock >= 0) close(name_lock);
    name_lock = -1;
}

// An abstract socket is a lock that leaves no file for the program to see, and goes with its process.
static bool lock_name(const char *path) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    struct stat directory = {0};
    stat(dirname(copy), &directory);
    uint64_t hash = hash_mix(hash_mix(0, directory.st_dev), directory.st_ino);
    for (const char *next = strrchr(path, '/'); *next; next++) hash = hash_mix(hash, *next);

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "memq-profile-%016lx", hash);
    profile_file_give_up();
    name_lock = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return name_lock < 0 || bind(name_lock, (struct sockaddr *)&address, sizeof address) == 0 ||
           errno != EADDRINUSE;
}

static bool was_saved_by_this_tree(const char *path) {
    const struct run_settings *settings = &PROFILE->run.settings;
    struct stat status;
    return !settings->is_first && stat(path, &status) == 0 &&
           nanoseconds(status.st_mtim.tv_sec, status.st_mtim.tv_nsec) >= settings->tree_started_ns;
}

const char *profile_file_claim(sqlite3_str *message, struct picoql_error *error) {
    static char claimed[PATH_MAX];
    const char *wanted = PROFILE->run.settings.profile_path;
    if (is_discarded(wanted)) return wanted;
    char path[PATH_MAX + sizeof ".4294967295"];
    for (unsigned suffix = 0;; suffix++) {
        snprintf(path, sizeof path, suffix ? "%s.%u" : "%s", wanted, suffix);
        if (!resolve(path, claimed, error)) return NULL;
        // The owner of a name saves before it lets go, so the file is looked at once more under the lock.
        if (was_saved_by_this_tree(claimed) || !lock_name(claimed) || was_saved_by_this_tree(claimed))
            continue;
        if (suffix && PROFILE->run.settings.is_first)
            sqlite3_str_appendf(message, "a running analysis has %s, so this profile will be %s\n", wanted,
                                claimed);
        return try_creating_beside(claimed, error) ? claimed : NULL;
    }
}

// By this machine's own clock, which a file server's need not match.
static void stamp(const char *path) {
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    utimensat(AT_FDCWD, path, times, 0);
}

bool profile_file_save(struct picoql_server *server, const struct picoql_schema *schema, const char *path,
                       struct picoql_save_options options, struct picoql_error *error) {
    char resolved[PATH_MAX];
    if (is_discarded(path)) return true;
    if (*path != '/') return cannot_write(path, "the path must be absolute", error);
    if (!picoql_server_hold(server, error)) return false;
    options.format = (struct picoql_file_format)PROFILE_FILE_FORMAT;
    pthread_t worker;
    bool has_worker = pthread_create(&worker, NULL, tables_work_ahead, NULL) == 0;
    bool is_saved = resolve(path, resolved, error) && picoql_save(schema, resolved, &options, error);
    if (has_worker) pthread_join(worker, NULL);
    if (is_saved)
        stamp(resolved);
    else if (instant.state != RUN_RUNNING)
        leak_scan_get(NULL);  // For a later save elsewhere, when the program's memory is gone.
    picoql_server_release(server);
    return is_saved;
}
