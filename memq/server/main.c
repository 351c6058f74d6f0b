// memq-server: answers SQL about one process, and saves its profile. The tool starts it; see link.h.
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/analyses/tables.h"
#include "memq/profile/profile.h"
#include "memq/server/arena_map.h"
#include "memq/server/chores.h"
#include "memq/server/fork_figures.h"
#include "memq/server/hold.h"
#include "memq/server/link.h"
#include "memq/server/modules.h"
#include "memq/server/profile_file.h"
#include "memq/server/service.h"
#include "memq/tables/names.h"
#include "picoql/json.h"

enum { RESCUE_MINUTES = 10, THREAD_STACK_BYTES = 4 << 20 };

static bool is_verbose;

// Tells `memq run`, if that started the program.
static void report(const char *event, const char *key, const char *text) {
    json_t *line = json_pack("{ss si so}", "event", event, "server_pid", getpid(), key,
                             picoql_value_to_json(picoql_text(text)));
    if (line && service.socket_path)
        json_object_set_new(line, "socket", picoql_value_to_json(picoql_text(service.socket_path)));
    char *encoded = json_dumps(line, JSON_COMPACT);
    if (encoded) dprintf(SERVER_FD_STATUS, "%s\n", encoded);
    free(encoded);
    json_decref(line);
}

static bool start(const struct link_request *request) {
    is_verbose = request->subject;
    struct picoql_error error;
    if (!arena_map_update(&error) || !chores_start_pulse()) {
        link_answer_text(request, false, "its server cannot start: see `ulimit -v` and `ulimit -u`");
        return false;
    }
    modules_inherit();
    sqlite3_str *message = sqlite3_str_new(NULL);
    bool is_started = service_start(message);
    if (is_started) {
        chores_start();
        report("started", "profile", service.profile_path);
        if (is_verbose && service.socket_path)
            sqlite3_str_appendf(message, "to query it: memq shell %d\n", PROFILE->run.pid);
    }
    char *text = sqlite3_str_finish(message);
    link_answer_text(request, is_started, text);
    sqlite3_free(text);
    return is_started;
}

static void answer_load(const struct received *received) {
    size_t size = 0;
    struct link_module *layout =
        received->fd < 0 ? NULL : modules_load(&received->request, received->text, received->fd, &size);
    link_answer(&received->request, layout, 0, layout, layout ? size : 0);
    free(layout);
}

static void answer_with_outcome(const struct received *received, const char *macro, bool succeeded,
                                int64_t value, const struct picoql_error *error) {
    char *text = succeeded ? NULL : sqlite3_mprintf("%s failed: %s", macro, error->message);
    link_answer(&received->request, succeeded, value, text, text ? strlen(text) : 0);
    sqlite3_free(text);
}

static void answer_analysis(const struct link_request *request) {
    struct picoql_error error;
    size_t size = 0;
    names_lock();
    void *body =
        arena_map_update(&error) ? listed_analyses[request->subject].part->answer(request, &size) : NULL;
    names_unlock();
    link_answer(request, body, 0, body, body ? size : 0);
    free(body);
}

static void answer(const struct received *received) {
    struct picoql_error error;
    int64_t value = 0;
    bool succeeded;
    switch (received->request.verb) {
    case LINK_LOAD: answer_load(received); break;
    case LINK_UNLOAD:
        modules_unload(received->request.subject);
        link_answer_text(&received->request, true, NULL);
        break;
    case LINK_ANALYSIS: answer_analysis(&received->request); break;
    case LINK_FORKED: fork_figures_answer(&received->request); break;
    case LINK_CODE: chores_read_names(); break;
    case LINK_MOVED: hold_follow_move(received->fd); break;
    case LINK_SAVE:
        succeeded = service_save(received->text, (struct picoql_save_options){0}, &error);
        answer_with_outcome(received, "MEMQ_SAVE", succeeded, value, &error);
        break;
    case LINK_QUERY:
        succeeded = picoql_server_query_integer(service.server, received->text, &value, &error);
        answer_with_outcome(received, "MEMQ_QUERY", succeeded, value, &error);
        break;
    default: break;
    }
}

// Returns the tool's last request, or NULL if it went without one.
static const struct link_request *serve_tool(void) {
    static struct received received;
    while (link_receive(&received)) {
        answer(&received);
        free(received.text);
        if (received.request.verb == LINK_FINISH) return &received.request;
    }
    return NULL;
}

static void wait_for_rescue(void) {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGINT);
    while (sigtimedwait(&endings, NULL, &(struct timespec){0}) > 0)
        continue;  // Those were meant for the program.
    for (int tenths = 0; tenths < RESCUE_MINUTES * 600 && !service_was_saved_by_client(); tenths++)
        if (sigtimedwait(&endings, NULL, &(struct timespec){.tv_nsec = 100000000}) > 0) return;
}

static void offer_rescue(const struct link_request *last, const struct picoql_error *error) {
    service_was_saved_by_client();
    profile_file_give_up();
    char *text =
        service.socket_path
            ? sqlite3_mprintf("%s\nthe profile stays in memory for %d minutes; to keep it: memq save %d FILE",
                              error->message, RESCUE_MINUTES, PROFILE->run.pid)
            : sqlite3_mprintf("%s", error->message);
    if (last)
        link_answer_text(last, false, text);
    else
        fprintf(stderr, "memq: %s\n", text);
    sqlite3_free(text);
    report("failed", "message", error->message);
    close(SERVER_FD_STATUS);
    if (service.socket_path) wait_for_rescue();
    service_stop();
}

// The tool is answered last, so that when the program is seen to end, its profile is there and its socket is
// not.
static void finish(const struct link_request *last) {
    hold_note_end(!last);
    chores_stop();
    struct picoql_error error;
    if (!service_save(service.profile_path, (struct picoql_save_options){0}, &error)) {
        offer_rescue(last, &error);
        return;
    }
    service_stop();
    report("saved", "profile", service.profile_path);
    char *text = is_verbose ? sqlite3_mprintf("saved %s", service.profile_path) : NULL;
    if (last) link_answer_text(last, true, text);
    sqlite3_free(text);
}

// Returns the new limit.
static rlim_t raise_limit(int resource) {
    struct rlimit limit = {0};
    if (getrlimit(resource, &limit) == 0)
        setrlimit(resource, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    return limit.rlim_max;
}

// The limits are the program's. Each thread would reserve 64 MiB for a heap of its own, and as much stack as
// `ulimit -s` says.
static void fit_limits(void) {
    raise_limit(RLIMIT_NOFILE);
    if (raise_limit(RLIMIT_AS) != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

// A shutdown sends SIGTERM to every process, and the server must outlive the program to save its profile.
static void detach(void) {
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    sigprocmask(SIG_SETMASK, &all, NULL);
    dup2(SERVER_FD_STDERR, STDERR_FILENO);
    close(SERVER_FD_STDERR);
    (void)!chdir("/");  // Keeps no file system from being unmounted.
}

static void *serve(void *succeeded) {
    struct received first;
    if (!link_receive(&first)) return NULL;
    free(first.text);
    if ((*(bool *)succeeded = start(&first.request))) finish(serve_tool());
    return NULL;
}

int main(void) {
    struct stat link;
    if (fstat(SERVER_FD_LINK, &link) != 0 || !S_ISSOCK(link.st_mode)) {
        fputs("memq-server is started by `valgrind --tool=memq`, not by hand.\n", stderr);
        return 2;
    }
    detach();
    fit_limits();
    pthread_t thread;  // The main thread's stack is only as large as `ulimit -s` says.
    bool succeeded = false;
    if (pthread_create(&thread, NULL, serve, &succeeded) == 0) pthread_join(thread, NULL);
    return !succeeded;
}
