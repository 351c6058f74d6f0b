// Two threads that each write their own word of one cache line.
#pragma once

#include <pthread.h>

#include "apart.h"

_Alignas(64) volatile long counters[8];  // No other variable shares the line.

static void *count(void *counter) {
    for (int i = 0; i < 1000; i++) ++*(volatile long *)counter;
    return NULL;
}

APART static void share(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, count, (void *)&counters[1]) != 0) abort();
    count((void *)&counters[0]);
    pthread_join(thread, NULL);
}
