#include "memq/server/service/profile_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/common/array.h"
#include "memq/common/profile_format.h"
#include "memq/recording/heap/objects.h"
#include "memq/recording/run/run.h"
#include "memq/server/output/monitor.h"
#include "memq/server/output/profile_name.h"
#include "memq/server/program/hold.h"
#include "memq/server/service/service.h"
#include "memq/tables/heap/packing.h"
#include "memq/tables/tables.h"

enum { FEW_OBJECTS = 50000 };

bool profile_file_is_discarded(const char *path) { return !strcmp(path, "/dev/null"); }

// An error names `path`, for which the file is a draft.
static bool write_file(const char *file, const char *path, struct picoql_save_options options,
                       struct picoql_error *error) {
    if (!picoql_server_hold(service.server, error)) return false;
    options.format = (struct picoql_file_format)PROFILE_FILE_FORMAT;
    bool is_packed = packing_is_due();
    if (!is_packed) options.format.version = PROFILE_PLAIN_FORMAT;
    options.name = path;
    options.is_small = REGION_LENGTH(struct object, REGION_OBJECTS) < FEW_OBJECTS;
    pthread_t worker;
    bool has_worker = pthread_create(&worker, NULL, tables_work_ahead, hold_snapshot()) == 0;
    bool is_saved = is_packed ? packing_save(service.schema, hold_snapshot(), file, options, error)
                              : picoql_save(service.schema, file, &options, error);
    if (has_worker) pthread_join(worker, NULL);
    picoql_server_release(service.server);
    return is_saved;
}

bool profile_file_save(const char *path, struct picoql_save_options options, struct picoql_error *error) {
    if (profile_file_is_discarded(path)) return true;
    if (*path != '/')
        return picoql_fail(error, PICOQL_ERROR_FAILED,
                           "cannot write the profile %s: the path must be absolute", path);
    char draft[PATH_MAX];
    int fd = draft_create(path, draft, error);
    if (fd < 0) return false;
    close(fd);
    bool is_saved = write_file(draft, path, options, error) && draft_publish(draft, path, error);
    if (!is_saved) unlink(draft);
    return is_saved;
}

static char *save_through_monitor(struct picoql_save_options options, struct picoql_error *error) {
    int fd = profile_file_save_unnamed((struct picoql_save_options){0}, error);
    if (fd < 0) return NULL;
    char *path = monitor_publish(fd, options.sync, error);
    close(fd);
    return path;
}

char *profile_file_save_own(struct picoql_save_options options, struct picoql_error *error) {
    if (monitor_is_needed()) return save_through_monitor(options, error);
    char draft[PATH_MAX];
    int fd = profile_name_create_draft(draft, error);
    if (fd < 0) return NULL;
    close(fd);
    if (write_file(draft, service.profile_path, options, error) && profile_name_publish(draft, error))
        return profile_name_path();
    unlink(draft);
    return NULL;
}

static char *save_under(const char *parent, struct picoql_save_options options, struct picoql_error *error) {
    char path[PATH_MAX];
    size_t length = snprintf(path, sizeof path, "%.*s/memq-saved-XXXXXX", PATH_MAX - NAME_MAX, parent);
    if (!mkdtemp(path)) {
        picoql_fail(error, PICOQL_ERROR_FAILED, "cannot make a folder in %s: %s", parent, strerror(errno));
        return NULL;
    }
    snprintf(path + length, sizeof path - length, "/memq.out.%d", RUN->pid);
    if (write_file(path, path, options, error)) return strdup(path);
    rmdir(dirname(path));
    return NULL;
}

// TMPDIR may be gone, full, or closed to a server that has given up root.
char *profile_file_save_aside(struct picoql_save_options options, struct picoql_error *error) {
    const char *parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    char *path = NULL;
    for (size_t i = 0; i < COUNT_OF(parents) && !path; i++)
        if (parents[i] && *parents[i] == '/') path = save_under(parents[i], options, error);
    return path;
}

int profile_file_save_unnamed(struct picoql_save_options options, struct picoql_error *error) {
    char *path = profile_file_save_aside(options, error);
    if (!path) return -1;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) picoql_fail(error, PICOQL_ERROR_FAILED, "cannot read %s: %s", path, strerror(errno));
    unlink(path);
    rmdir(dirname(path));
    free(path);
    return fd;
}
