// memq-server: answers SQL about one process, and saves its profile. The tool starts it; see link.h.
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/server/child_server.h"
#include "memq/server/ending.h"
#include "memq/server/fork_figures.h"
#include "memq/server/launcher.h"
#include "memq/server/program/arena_map.h"
#include "memq/server/program/hold.h"
#include "memq/server/program/link.h"
#include "memq/server/program/log_answers.h"
#include "memq/server/program/modules.h"
#include "memq/server/program/trace_targets.h"
#include "memq/server/service/background.h"
#include "memq/server/service/profile_file.h"
#include "memq/server/service/service.h"
#include "memq/tables/base/analyses.h"
#include "memq/tables/names/names.h"

enum { THREAD_STACK_BYTES = 4 << 20 };

static bool is_verbose;
static bool is_forked;  // from the server of the program's parent

static struct launch_order *order;  // NULL if the tool started this server itself

// The program may be another user's. Nothing that it sent is read before this has returned.
static bool obey_launcher(sqlite3_str *message) {
    bool has_name = service_claim_name(&order->name, message);
    if (has_name) service_listen(order->program.pid, message);
    service_follow_user(&order->program);
    return has_name;
}

static bool claim_name(sqlite3_str *message) {
    const struct run_settings *settings = &RUN->settings;
    static char name[PATH_MAX + 1];  // One that is too long stays so.
    snprintf(name, sizeof name, "%s", settings->profile_path);
    return service_claim_name(&(struct name_request){name, settings->tree_started_ns, settings->is_first},
                              message);
}

static bool start_service(sqlite3_str *message) {
    struct picoql_error error;
    if (!arena_map_update(&error) || !background_start_heartbeat()) {
        sqlite3_str_appendall(message, "its server cannot start: see `ulimit -v` and `ulimit -u`");
        return false;
    }
    fork_figures_inherit();
    if (!is_forked) modules_inherit();
    if (order) launcher_inherit_modules();
    if ((!order && !claim_name(message)) || !service_start(message)) return false;
    background_start();
    background_read_names();  // A forked child starts with much code to name.
    report_event("started", "profile", service.profile_path);
    if (is_verbose && service.socket_path)
        sqlite3_str_appendf(message, "to query it: memq shell %d\n", RUN->pid);
    return true;
}

static bool start(void) {
    dup2(SERVER_FD_STDERR, STDERR_FILENO);
    setsockopt(SERVER_FD_LINK, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
    sqlite3_str *message = sqlite3_str_new(NULL);
    bool may_start = !order || obey_launcher(message);
    struct received first;
    bool is_asked = link_receive(&first);
    if (is_asked) free(first.text);
    is_verbose = first.request.subject;
    bool is_started = is_asked && may_start && start_service(message);
    char *text = sqlite3_str_finish(message);
    link_answer_text(&first.request, is_started, text);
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

// The program may have another root directory than its server.
static bool save_for_program(const struct received *received, struct picoql_error *error) {
    char link[sizeof "/proc/self/fd/4294967295"], root[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", received->fd);
    bool has_own_root =
        readlink(link, root, sizeof root - 1) > 1 && !profile_file_is_discarded(received->text);
    close(received->fd);
    char *path = sqlite3_mprintf("%s%s", has_own_root && *received->text ? root : "", received->text);
    bool is_saved = path ? profile_file_save(path, (struct picoql_save_options){0}, error)
                         : picoql_fail(error, PICOQL_ERROR_FAILED, "the server is out of memory");
    sqlite3_free(path);
    return is_saved;
}

// A forked server has no main thread to return to, and its exit handlers are its parent's.
static _Noreturn void end(int status) {
    if (is_forked) _exit(status);
    exit(status);
}

static void answer_fork(const struct received *received) {
    enum child_server server = child_server_fork(received->fd);
    if (server == CHILD_SERVER_IS_THIS) {
        is_forked = true;
        if (!start()) end(1);
        return;
    }
    if (server == CHILD_SERVER_NONE) fork_figures_share_dwarf();
    fork_figures_answer(&received->request);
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
    case LINK_FRAMES: log_answer_frames(&received->request); break;
    case LINK_ROWS: log_answer_rows(service.server, received); break;
    case LINK_PRINT: log_answer_printed(service.server, received); break;
    case LINK_TRACE: trace_targets_answer(&received->request); break;
    case LINK_FORKED: answer_fork(received); break;
    case LINK_CODE: background_read_names(); break;
    case LINK_MOVED: hold_follow_move(received->fd); break;
    case LINK_SAVE:
        succeeded = save_for_program(received, &error);
        answer_with_outcome(received, "MEMQ_SAVE", succeeded, value, &error);
        break;
    case LINK_QUERY:
        succeeded = picoql_server_query_integer(service.server, received->text, &value, &error);
        answer_with_outcome(received, "MEMQ_QUERY", succeeded, value, &error);
        break;
    case LINK_LAUNCHER:
        link_answer_text(&received->request, launcher_start(received->fd, received->text), NULL);
        break;
    case LINK_NEW_USER:
        service_follow_user(&received->sender);
        link_answer_text(&received->request, true, NULL);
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

static void raise_limit(int resource) {
    struct rlimit limit = {0};
    if (getrlimit(resource, &limit) == 0)
        setrlimit(resource, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

// The limits are the program's. Each thread would reserve 64 MiB for a heap of its own, which grows
// by a system call for each page, and as much stack as `ulimit -s` says.
static void fit_limits(void) {
    raise_limit(RLIMIT_NOFILE);
    raise_limit(RLIMIT_AS);
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);  // or it would rise, and freed arrays of up to 32 MiB stay resident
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
    if (!order) (void)!chdir("/");  // Keeps no file system from being unmounted.
}

static void *serve(void *unused) {
    (void)unused;
    if (!start()) end(1);
    ending_save(serve_tool(), is_verbose);
    end(0);
}

int main(int argc, char **argv) {
    struct stat link;
    if (fstat(SERVER_FD_LINK, &link) != 0 || !S_ISSOCK(link.st_mode)) {
        fputs("memq-server is started by `valgrind --tool=memq`, not by hand.\n", stderr);
        return 2;
    }
    static struct launch_order parsed;
    if (launch_order_parse(argc, argv, &parsed)) order = &parsed;
    detach();
    fit_limits();
    pthread_t thread;  // The main thread's stack is only as large as `ulimit -s` says.
    if (pthread_create(&thread, NULL, serve, NULL) == 0) pthread_join(thread, NULL);
    return 1;
}
