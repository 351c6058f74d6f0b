#include "memq/server/output/profile_name.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "memq/common/profile_path.h"
#include "memq/server/output/name_lock.h"
#include "memq/server/output/numbered_profiles.h"

static struct name_request wanted;
static char claimed[NUMBERED_PATH_MAX];
static unsigned claimed_number;

static bool cannot_write(const char *path, const char *cause, struct picoql_error *error) {
    return picoql_fail(error, PICOQL_ERROR_FAILED, "cannot write the profile %s: %s", path, cause);
}

// A link stays, and its target is replaced. But root does not go where another user's link points.
static void resolve(const char *path, char resolved[NUMBERED_PATH_MAX]) {
    struct stat link;
    bool may_follow = *path == '/' && lstat(path, &link) == 0 && S_ISLNK(link.st_mode) &&
                      (geteuid() != 0 || link.st_uid == 0);
    if (!may_follow || !realpath(path, resolved)) snprintf(resolved, NUMBERED_PATH_MAX, "%s", path);
}

static bool is_acceptable(const char *path, struct picoql_error *error) {
    const char *objection = profile_path_objection(path);
    return !objection || cannot_write(path, objection, error);
}

int draft_create(const char *path, char draft[PATH_MAX], struct picoql_error *error) {
    char resolved[NUMBERED_PATH_MAX];
    resolve(path, resolved);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(draft, PATH_MAX, "%.*s.saving-%d-%lx", (int)(basename(resolved) - resolved), resolved, gettid(),
             nanoseconds(now.tv_sec, now.tv_nsec));
    int fd = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0) cannot_write(path, strerror(errno), error);
    return fd;
}

// The time is by this machine's own clock, which a file server's need not match.
bool draft_publish(const char *draft, const char *path, struct picoql_error *error) {
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    utimensat(AT_FDCWD, draft, times, AT_SYMLINK_NOFOLLOW);
    char resolved[NUMBERED_PATH_MAX];
    resolve(path, resolved);
    const char *cause = profile_path_replace(draft, resolved);
    return !cause || cannot_write(path, cause, error);
}

// An earlier run's numbered profiles are gone by now, so whatever has a number is someone's to keep.
static bool is_free(const char *path, unsigned number) {
    struct stat file;
    if (lstat(path, &file) != 0) return true;
    if (number) return false;
    return wanted.is_first ||
           (!profile_path_objection(path) &&
            nanoseconds(file.st_mtim.tv_sec, file.st_mtim.tv_nsec) < wanted.tree_started_ns);
}

// The owner of a name saves before it lets go, so the file is looked at once more under the lock.
static void claim_from(unsigned number) {
    for (claimed_number = number;; claimed_number++) {
        char path[NUMBERED_PATH_MAX];
        numbered_path(path, wanted.name, claimed_number);
        if (claimed_number)
            memcpy(claimed, path, sizeof claimed);
        else
            resolve(path, claimed);
        if (is_free(claimed, claimed_number) && name_lock_take(claimed) && is_free(claimed, claimed_number))
            return;
    }
}

bool profile_name_claim(const struct name_request *request, struct picoql_error *error) {
    wanted = *request;
    resolve(wanted.name, claimed);
    if (wanted.is_first) {
        if (!is_acceptable(claimed, error)) return false;
        name_lock_is_held(claimed);  // Waits, if the run before this one is still saving.
    }
    claim_from(0);
    char draft[PATH_MAX];
    int trial = is_acceptable(claimed, error) ? profile_name_create_draft(draft, error) : -1;
    if (trial < 0) return false;
    unlink(draft);
    close(trial);
    return true;
}

bool profile_name_clear_earlier_run(void) {
    bool replaces_run = !claimed_number && (wanted.is_first || access(claimed, F_OK) == 0);
    return !replaces_run || numbered_profiles_remove(wanted.name, wanted.tree_started_ns);
}

bool profile_name_is_numbered(void) { return claimed_number; }

char *profile_name_path(void) {
    char folder[PATH_MAX], *path;
    if (*claimed == '/' || !getcwd(folder, sizeof folder)) return strdup(claimed);
    return asprintf(&path, "%s/%s", folder[1] ? folder : "", claimed) < 0 ? NULL : path;
}

bool profile_name_pin(void) {
    char folder[NUMBERED_PATH_MAX];
    const char *base = basename(claimed);
    snprintf(folder, sizeof folder, "%.*s.", (int)(base - claimed), claimed);
    memmove(claimed, base, strlen(base) + 1);
    wanted.name = basename(wanted.name);
    return chdir(folder) == 0;
}

int profile_name_create_draft(char draft[PATH_MAX], struct picoql_error *error) {
    return draft_create(claimed, draft, error);
}

bool profile_name_publish(const char *draft, struct picoql_error *error) {
    if (profile_path_objection(claimed)) claim_from(claimed_number + 1);
    if (claimed_number) {
        int fd = open(draft, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        bool is_marked = numbered_profile_mark(fd, claimed) || cannot_write(claimed, strerror(errno), error);
        close(fd);
        if (!is_marked) return false;
    }
    return draft_publish(draft, claimed, error);
}
