#include "memq/web/pool.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "memq/cli/connect.h"
#include "memq/cli/memory.h"
#include "memq/cli/messages.h"
#include "memq/web/values.h"

enum { DRAIN_STEP_MS = 10 };

struct member {
    struct target target;  // First, so that a target leads to its member.
    int socket;
    atomic_bool is_abandoned;
    LIST_ENTRY(member) link;
};

struct pool {
    const char *name;
    struct target_options options;

    pthread_mutex_t control_lock;
    struct target control;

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
    free(pool);
}

static json_t *status_to_json(const struct target *target, json_t *state, json_t *pid, json_t *command) {
    return allocated(json_pack("{sbsosososo}", "live", target_is_live(target), "state", state, "pid", pid,
                               "command", command, "profile", text_to_json(target->profile)));
}

static json_t *ask_program(struct target *target, struct picoql_error *error) {
    json_t *reply = picoql_session_command(target->session, "status", NULL, error);
    if (!reply) return NULL;
    json_t *status = status_to_json(target, text_to_json(reply_text(reply, "state")),
                                    json_integer(target->pid), text_to_json(reply_text(reply, "command")));
    json_decref(reply);
    return status;
}

static json_t *ask_table(struct target *target, struct picoql_error *error) {
    static const struct picoql_query query = {
        .sql = "SELECT state, pid, command FROM (SELECT 1) LEFT JOIN main.process"};
    struct picoql_result result;
    if (!target_query(target, &query, &result, error)) return NULL;
    json_t *status = status_to_json(target, value_to_json(result.values[0]), value_to_json(result.values[1]),
                                    value_to_json(result.values[2]));
    picoql_result_deinit(&result);
    return status;
}

// A connection is closed for good when the program's server has been silent, as after Ctrl-Z.
static void reconnect(struct pool *pool) {
    struct target fresh;
    struct picoql_error ignored;
    if (!target_open(&fresh, pool->name, &pool->control.options, &ignored)) return;
    target_close(&pool->control);
    pool->control = fresh;
}

// With the control lock held. When the program has ended, the query moves on to its profile.
static json_t *read_status(struct pool *pool, struct picoql_error *error) {
    struct target *control = &pool->control;
    if (!target_is_live(control)) return ask_table(control, error);
    json_t *status = ask_program(control, error);
    if (status || (status = ask_table(control, error))) {
        if (!target_is_live(control)) say("the program has ended; now reading %s", control->profile);
        return status;
    }
    reconnect(pool);
    return NULL;
}

json_t *pool_status(struct pool *pool, struct picoql_error *error) {
    pthread_mutex_lock(&pool->control_lock);
    json_t *status = read_status(pool, error);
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
static char *current_name(struct pool *pool, struct picoql_error *error) {
    pthread_mutex_lock(&pool->control_lock);
    json_t *status = read_status(pool, error);
    char *name = NULL;
    if (status) name = new_text("%s", target_is_live(&pool->control) ? pool->name : pool->control.profile);
    pthread_mutex_unlock(&pool->control_lock);
    json_decref(status);
    return name;
}

static bool open_current(struct pool *pool, struct target *target, struct picoql_error *error) {
    char *name = current_name(pool, error);
    bool is_open = name && target_open(target, name, &pool->options, error);
    free(name);
    return is_open;
}

static struct member *member_create(struct pool *pool, struct picoql_error *error) {
    struct member *member = new_array(1, sizeof *member);
    // The program may end between finding its name and connecting.
    for (int attempt = 0; attempt < 2; attempt++)
        if (open_current(pool, &member->target, error)) return member;
    free(member);
    return NULL;
}

struct target *pool_borrow(struct pool *pool, int socket, struct picoql_error *error) {
    pthread_mutex_lock(&pool->members_lock);
    struct member *member = LIST_FIRST(&pool->idle);
    if (member) LIST_REMOVE(member, link);
    pthread_mutex_unlock(&pool->members_lock);
    if (!member && !(member = member_create(pool, error))) return NULL;

    member->socket = socket;
    pthread_mutex_lock(&pool->members_lock);
    bool is_lent = !pool->is_draining;
    if (is_lent) LIST_INSERT_HEAD(&pool->borrowed, member, link);
    pthread_mutex_unlock(&pool->members_lock);
    if (is_lent) return &member->target;
    member_destroy(member);
    picoql_fail(error, PICOQL_GONE, "memq web is stopping");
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
