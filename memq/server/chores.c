#include "memq/server/chores.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>

#include "memq/server/hold.h"
#include "memq/server/service.h"

enum { PULSE_NS = 500000000 };

struct chore {
    pthread_t thread;
    sem_t call;
    bool is_started;
};

static struct chore naming, saving;
static bool is_stopping;

static void *pulse(void *unused) {
    for (;; nanosleep(&(struct timespec){.tv_nsec = PULSE_NS}, NULL)) hold_pulse();
    return unused;
}

bool chores_start_pulse(void) {
    pthread_t thread;
    return pthread_create(&thread, NULL, pulse, NULL) == 0 && pthread_detach(thread) == 0;
}

static void *read_names(void *unused) {
    while (sem_wait(&naming.call) == 0 && !shared_load(is_stopping)) hold_prepare(NULL);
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
        bool is_saved = service_save((struct picoql_save_options){.sync = true}, &error);
        if (was_saved && !is_saved) fprintf(stderr, "memq: --save-every: %s\n", error.message);
        was_saved = is_saved;
    }
    return unused;
}

static void start(struct chore *chore, void *(*work)(void *)) {
    sem_init(&chore->call, 0, 0);
    chore->is_started = pthread_create(&chore->thread, NULL, work, NULL) == 0;
}

void chores_start(void) {
    start(&naming, read_names);
    if (RUN->settings.save_every_seconds) start(&saving, save_regularly);
}

void chores_read_names(void) {
    if (naming.is_started) sem_post(&naming.call);
}

static void stop(struct chore *chore) {
    if (!chore->is_started) return;
    sem_post(&chore->call);
    pthread_join(chore->thread, NULL);
    chore->is_started = false;
}

void chores_stop(void) {
    shared_store(is_stopping, true);
    stop(&saving);
    stop(&naming);
}
