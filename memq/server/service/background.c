#include "memq/server/service/background.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>

#include "memq/server/program/hold.h"
#include "memq/server/service/service.h"

enum { HEARTBEAT_NS = 500000000 };

struct task {
    pthread_t thread;
    sem_t call;
    pthread_mutex_t at_work;
    bool is_started;
};

static struct task naming = {.at_work = PTHREAD_MUTEX_INITIALIZER},
                   saving = {.at_work = PTHREAD_MUTEX_INITIALIZER};
static bool is_stopping;

static void *heartbeat(void *unused) {
    for (;; nanosleep(&(struct timespec){.tv_nsec = HEARTBEAT_NS}, NULL)) hold_heartbeat();
    return unused;
}

bool background_start_heartbeat(void) {
    pthread_t thread;
    return pthread_create(&thread, NULL, heartbeat, NULL) == 0 && pthread_detach(thread) == 0;
}

static void *read_names(void *unused) {
    while (sem_wait(&naming.call) == 0 && !shared_load(is_stopping)) {
        pthread_mutex_lock(&naming.at_work);
        hold_prepare(NULL);
        pthread_mutex_unlock(&naming.at_work);
    }
    return unused;
}

static bool sleep_unless_stopped(unsigned seconds) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += seconds;
    int result;
    while ((result = sem_clockwait(&saving.call, CLOCK_MONOTONIC, &until)) != 0 && errno == EINTR) continue;
    return result != 0;
}

// These saves are for a machine that dies, so they go all the way to the disk.
static void *save_regularly(void *unused) {
    bool was_saved = true;
    while (sleep_unless_stopped(RUN->settings.save_every_seconds)) {
        struct picoql_error error;
        pthread_mutex_lock(&saving.at_work);
        bool is_saved = service_save((struct picoql_save_options){.sync = true}, &error);
        pthread_mutex_unlock(&saving.at_work);
        if (was_saved && !is_saved) fprintf(stderr, "memq: --save-every: %s\n", error.message);
        was_saved = is_saved;
    }
    return unused;
}

static void start(struct task *task, void *(*work)(void *)) {
    sem_init(&task->call, 0, 0);
    task->is_started = pthread_create(&task->thread, NULL, work, NULL) == 0;
}

void background_start(void) {
    start(&naming, read_names);
    if (RUN->settings.save_every_seconds) start(&saving, save_regularly);
}

void background_read_names(void) {
    if (naming.is_started) sem_post(&naming.call);
}

void background_freeze(void) {
    pthread_mutex_lock(&saving.at_work);
    pthread_mutex_lock(&naming.at_work);
}

void background_thaw(void) {
    pthread_mutex_unlock(&naming.at_work);
    pthread_mutex_unlock(&saving.at_work);
}

static void stop(struct task *task) {
    if (!task->is_started) return;
    sem_post(&task->call);
    pthread_join(task->thread, NULL);
    task->is_started = false;
}

void background_stop(void) {
    shared_store(is_stopping, true);
    stop(&saving);
    stop(&naming);
}
