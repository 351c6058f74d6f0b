// An ordinary program that lets SQL look at its job queue while it works.
//
//     picoql/example/jobs jobs.sock &
//     picoql/example/jobs jobs.sock 'SELECT * FROM backlog'
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>

#include "picoql/print.h"
#include "picoql/server.h"

enum { QUEUE_LENGTH = 100 };

struct job {
    int64_t id;
    const char *owner;
    uint16_t pages;
};

struct queue {
    sem_t lock;  // no mutex, since one thread may hold and another release
    struct job jobs[QUEUE_LENGTH];
    int64_t last_id;
};

static bool list_jobs(struct picoql_scan *scan, struct picoql_array *rows) {
    const struct queue *queue = scan->context;
    *rows = PICOQL_ARRAY(queue->jobs, QUEUE_LENGTH);
    return true;
}

static const struct picoql_table jobs_table = {
    .name = "jobs",
    .doc = "One row per queued job.",
    .array = list_jobs,
    .columns = PICOQL_COLUMNS(PICOQL_INT(struct job, id, "Its serial number.", .unique = true),
                              PICOQL_STRING(struct job, owner, "Who queued it."),
                              PICOQL_INT(struct job, pages, "How many pages it prints.")),
};

static const char VIEWS[] = "-- One row per owner.\n"
                            "-- extends: jobs\n"
                            "CREATE VIEW backlog AS\n"
                            "SELECT owner, sum(pages) AS pages,\n"
                            "       count(*) AS jobs  -- INTEGER: How many jobs wait.\n"
                            "FROM jobs GROUP BY owner;";

static bool hold(void *context, struct picoql_error *error) {
    (void)error;
    sem_wait(&((struct queue *)context)->lock);
    return true;
}

static void release(void *context) { sem_post(&((struct queue *)context)->lock); }

static void replace_oldest_job(struct queue *queue) {
    static const char *const owners[] = {"accounts", "design", "sales"};
    sem_wait(&queue->lock);
    int64_t id = ++queue->last_id;
    queue->jobs[id % QUEUE_LENGTH] = (struct job){id, owners[id % 3], 1 + id * 7 % 40};
    sem_post(&queue->lock);
}

static bool serve(const char *socket_path, struct picoql_error *error) {
    static struct queue queue;
    sem_init(&queue.lock, 0, 1);
    while (queue.last_id < QUEUE_LENGTH) replace_oldest_job(&queue);
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);

    const struct picoql_table *tables[] = {&jobs_table, NULL};
    const char *views[] = {VIEWS, NULL};
    struct picoql_schema *schema = picoql_schema_create(tables, views, &queue, error);
    struct picoql_server_options options = {
        .schema = schema, .socket_path = socket_path, .context = &queue, .hold = hold, .release = release};
    struct picoql_server *server = schema ? picoql_server_start(&options, error) : NULL;
    bool started = server;
    while (started && sigtimedwait(&endings, NULL, &(struct timespec){.tv_nsec = 10000000}) < 0)
        replace_oldest_job(&queue);
    picoql_server_stop(server);
    picoql_schema_destroy(schema);
    return started;
}

static bool ask(const char *socket_path, const char *sql, struct picoql_error *error) {
    struct picoql_session *session = picoql_session_connect(socket_path, NULL, error);
    bool ok = session &&
              picoql_print_query(stdout, PICOQL_MODE_BOX, session, &(struct picoql_query){.sql = sql}, error);
    picoql_session_close(session);
    return ok;
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 3) {
        fprintf(stderr, "usage: %s SOCKET [SQL]\n", argv[0]);
        return 2;
    }
    struct picoql_error error;
    if (argc == 2 ? serve(argv[1], &error) : ask(argv[1], argv[2], &error)) return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
