#include "memq/client/progress.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

// A thread keeps the seconds going, since a job may have nothing to report for long.
static struct {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    pthread_t thread;
    const char *job;  // NULL while there is no thread, or it is to stop.
    char detail[64];
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER};

static void *show_each_second(void *unused) {
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    int seconds = 0;
    pthread_mutex_lock(&progress.lock);
    for (next.tv_sec++; progress.job;) {
        if (pthread_cond_clockwait(&progress.ended, &progress.lock, CLOCK_MONOTONIC, &next) == 0 ||
            !progress.job)
            continue;
        fprintf(stderr, ERASE_LINE "%s, %d s%s", progress.job, ++seconds, progress.detail);
        next.tv_sec++;
    }
    pthread_mutex_unlock(&progress.lock);
    if (seconds) fputs(ERASE_LINE, stderr);
    return unused;
}

void progress_begin(const char *job) {
    if (!isatty(STDERR_FILENO)) return;
    progress.job = job;
    *progress.detail = '\0';
    if (pthread_create(&progress.thread, NULL, show_each_second, NULL) != 0) progress.job = NULL;
}

void progress_end(void) {
    if (!progress.job) return;
    pthread_mutex_lock(&progress.lock);
    progress.job = NULL;
    pthread_cond_signal(&progress.ended);
    pthread_mutex_unlock(&progress.lock);
    pthread_join(progress.thread, NULL);
}

void progress_note(void *unused, const char *task, uint64_t done, uint64_t total) {
    (void)unused;
    if (!*task) return;
    pthread_mutex_lock(&progress.lock);
    if (total)
        snprintf(progress.detail, sizeof progress.detail, ": %s %.0f%%", task,
                 100 * (double)done / (double)total);
    else
        snprintf(progress.detail, sizeof progress.detail, ": %s", task);
    pthread_mutex_unlock(&progress.lock);
}
