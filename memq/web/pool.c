#include "memq/web/pool.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <time.h>

#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq/web/catalog.h"

enum { DRAIN_STEP_MS = 10 };

struct member {
    struct target target;  // First, so that a target leads to its member.
    unsigned generation;
    int socket;
    atomic_bool is_abandoned;
    LIST_ENTRY(member) link;
};

struct pool {
    const char *name;

    pthread_mutex_t control_lock;
    struct target_options options;  // Of the members.
    char *mark;                     // The file that each mark replaces, once there has been one.
    time_t marked_at;               // 0 unless the baseline is a mark.
    ino_t baseline_inode;
    struct target control;
    ino_t inode;  // Of the profile that the control reads, once known.
    unsigned
        generation;  // Rises when the control turns to other data. Members of an earlier one are dropped.

    pthread_mutex_t members_lock;
    LIST_HEAD(, member) idle, borrowed;
    bool is_draining;
};

struct pool *pool_create(const char *name, const struct target_options *options, struct picoql_error *error) {
    struct pool *pool = new_array(1, sizeof *pool);
    *pool = (struct pool){.name = name,
                          .options = *options,
                          .control_lock = PTHREAD_MUTEX_INITIALIZER,
                          .members_lock = PTHREAD_MUTEX_INITIALIZER};
    pool->options.quiet = true;
    if (target_open(&pool->control, name, &(struct target_options){.quiet = true}, error)) return pool;
    free(pool);
    return NULL;
}

static void member_destroy(struct member *member) {
    target_close(&member->target);
    free(member);
}

void pool_destroy(struct pool *pool) {
    for (struct member *member = LIST_FIRST(&pool->idle), *next; member; member = next) {
        next = LIST_NEXT(member, link);
        member_destroy(member);
    }
    target_close(&pool->control);
    if (pool->mark) temporary_file_remove(pool->mark);
    free(pool);
}

// These five need the control lock.
static const char *current_name(const struct pool *pool) {
    return target_is_live(&pool->control) ? pool->name : pool->control.profile;
}

static bool reconnect(struct pool *pool) {
    struct target fresh;
    struct picoql_error ignored;
    if (!target_open(&fresh, current_name(pool), &pool->control.options, &ignored)) return false;
    target_close(&pool->control);
    pool->control = fresh;
    pool->generation++;
    return true;
}

// Another run may replace the file, and then all connections must read the new one.
static void follow_profile(struct pool *pool) {
    struct stat status;
    if (!target_is_live(&pool->control) && stat(pool->control.profile, &status) == 0 &&
        status.st_ino != pool->inode && reconnect(pool))
        pool->inode = status.st_ino;
}

static void follow_baseline(struct pool *pool) {
    struct stat status;
    if (!pool->options.baseline || stat(pool->options.baseline, &status) != 0) return;
    if (status.st_ino != pool->baseline_inode) pool->generation++;
    pool->baseline_inode = status.st_ino;
}

static json_t *read_status(struct pool *pool, struct picoql_error *error) {
    follow_profile(pool);
    follow_baseline(pool);
    bool was_live = target_is_live(&pool->control);
    json_t *status = catalog_status(&pool->control, error);
    // A connection is closed for good once the program's server has been stopped for long.
    if (!status && was_live && reconnect(pool)) status = catalog_status(&pool->control, error);
    if (was_live && !target_is_live(&pool->control))
        say("recording has ended; now reading %s", pool->control.profile);
    return status;
}

json_t *pool_status(struct pool *pool, struct picoql_error *error) {
    pthread_mutex_lock(&pool->control_lock);
    json_t *status = read_status(pool, error);
    json_object_set_new(status, "baseline", catalog_baseline(pool->options.baseline, pool->marked_at));
    pthread_mutex_unlock(&pool->control_lock);
    return status;
}

bool pool_set_paused(struct pool *pool, bool paused, struct picoql_error *error) {
    pthread_mutex_lock(&pool->control_lock);
    bool done = paused ? target_pause(&pool->control, false, error) : target_resume(&pool->control, error);
    pthread_mutex_unlock(&pool->control_lock);
    return done;
}

// The name under which the target is to be found now. The caller frees it.
static char *locate(struct pool *pool, unsigned *generation, struct target_options *options,
                    struct picoql_error *error) {
    pthread_mutex_lock(&pool->control_lock);
    json_t *status = read_status(pool, error);
    char *name = status ? new_text("%s", current_name(pool)) : NULL;
    *generation = pool->generation;
    *options = pool->options;
    pthread_mutex_unlock(&pool->control_lock);
    json_decref(status);
    return name;
}

static bool can_attach(struct pool *pool, const char *path, struct picoql_error *error) {
    unsigned generation;
    struct target_options options;
    char *name = locate(pool, &generation, &options, error);
    if (!name) return false;
    struct target trial;
    bool is_attached =
        target_open(&trial, name, &(struct target_options){.baseline = path, .quiet = true}, error);
    free(name);
    if (is_attached) target_close(&trial);
    return is_attached ||
           picoql_fail(error, error->kind,
                       "the program's server cannot use the mark, as when it runs as another user: %s",
                       error->message);
}

bool pool_mark(struct pool *pool, struct target *target, struct picoql_error *error) {
    pthread_mutex_lock(&pool->control_lock);
    if (!pool->mark) pool->mark = temporary_file("mark", error);
    const char *path = pool->mark;
    pthread_mutex_unlock(&pool->control_lock);
    if (!path || !target_save_temporary(target, path, error) || !can_attach(pool, path, error)) return false;

    pthread_mutex_lock(&pool->control_lock);
    pool->options.baseline = path;
    pool->marked_at = time(NULL);
    pool->generation++;
    pthread_mutex_unlock(&pool->control_lock);
    return true;
}

static struct member *take_idle(struct pool *pool, unsigned generation) {
    for (;;) {
        pthread_mutex_lock(&pool->members_lock);
        struct member *member = LIST_FIRST(&pool->idle);
        if (member) LIST_REMOVE(member, link);
        pthread_mutex_unlock(&pool->members_lock);
        if (!member || member->generation == generation) return member;
        member_destroy(member);
    }
}

static struct member *member_create(const char *name, const struct target_options *options,
                                    unsigned generation, struct picoql_error *error) {
    struct member *member = new_array(1, sizeof *member);
    member->generation = generation;
    if (target_open(&member->target, name, options, error)) return member;
    free(member);
    return NULL;
}

static struct member *take_or_create(struct pool *pool, struct picoql_error *error) {
    struct member *member = NULL;
    // The program may end between finding its name and connecting.
    for (int attempt = 0; !member && attempt < 2; attempt++) {
        unsigned generation;
        struct target_options options;
        char *name = locate(pool, &generation, &options, error);
        if (!name) return NULL;
        member = take_idle(pool, generation);
        if (!member) member = member_create(name, &options, generation, error);
        free(name);
    }
    return member;
}

struct target *pool_borrow(struct pool *pool, int socket, struct picoql_error *error) {
    struct member *member = take_or_create(pool, error);
    if (!member) return NULL;
    member->socket = socket;
    pthread_mutex_lock(&pool->members_lock);
    bool is_lent = !pool->is_draining;
    if (is_lent) LIST_INSERT_HEAD(&pool->borrowed, member, link);
    pthread_mutex_unlock(&pool->members_lock);
    if (is_lent) return &member->target;
    member_destroy(member);
    picoql_fail(error, PICOQL_ERROR_GONE, "memq web is stopping");
    return NULL;
}

void pool_return(struct pool *pool, struct target *target, bool reusable) {
    struct member *member = (struct member *)target;
    pthread_mutex_lock(&pool->members_lock);
    LIST_REMOVE(member, link);
    bool is_kept = reusable && !member->is_abandoned;
    if (is_kept) LIST_INSERT_HEAD(&pool->idle, member, link);
    pthread_mutex_unlock(&pool->members_lock);
    if (!is_kept) member_destroy(member);
}

bool pool_is_abandoned(const struct target *target) { return ((const struct member *)target)->is_abandoned; }

static bool has_hung_up(int socket) {
    return poll(&(struct pollfd){.fd = socket, .events = POLLRDHUP}, 1, 0) > 0;
}

// A cancellation misses a statement that starts just after it, so each call cancels again.
void pool_cancel_abandoned(struct pool *pool) {
    pthread_mutex_lock(&pool->members_lock);
    struct member *member;
    LIST_FOREACH(member, &pool->borrowed, link) {
        if (!pool->is_draining && !has_hung_up(member->socket)) continue;
        member->is_abandoned = true;
        target_cancel(&member->target);
    }
    pthread_mutex_unlock(&pool->members_lock);
}

void pool_drain(struct pool *pool) {
    for (;; poll(NULL, 0, DRAIN_STEP_MS)) {
        pthread_mutex_lock(&pool->members_lock);
        pool->is_draining = true;
        bool is_drained = LIST_EMPTY(&pool->borrowed);
        pthread_mutex_unlock(&pool->members_lock);
        if (is_drained) return;
        pool_cancel_abandoned(pool);
    }
}
