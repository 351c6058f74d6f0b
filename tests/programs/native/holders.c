// One thread holds a block only in a register, and another waits in a call that a stop would interrupt. A
// third has ended. Each line of input loses a block.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "apart.h"

static __thread void *volatile local;
static pthread_barrier_t ready;

APART static void scrub(void) {
    volatile char pad[16384];
    for (size_t i = 0; i < sizeof pad; i++) pad[i] = 0;
}

APART static void *hold(void *unused) {
    char *block = malloc(1001);
    local = malloc(1002);
    pthread_barrier_wait(&ready);
    scrub();
    while (pause()) *(volatile char *)block = 0;
    return unused;
}

APART static void *poll_for_ever(void *unused) {
    pthread_setname_np(pthread_self(), "poller");
    int fd = epoll_create1(0);
    pthread_barrier_wait(&ready);
    epoll_wait(fd, &(struct epoll_event){0}, 1, -1);
    _exit(9);
    return unused;
}

APART static void *end_at_once(void *unused) { return unused; }

APART static void lose(void) { local = calloc(1, 1000), local = NULL; }

int main(void) {
    pthread_t thread;
    pthread_barrier_init(&ready, NULL, 3);
    pthread_create(&thread, NULL, hold, NULL);
    pthread_create(&thread, NULL, poll_for_ever, NULL);
    pthread_create(&thread, NULL, end_at_once, NULL);
    pthread_join(thread, NULL);
    pthread_barrier_wait(&ready);
    for (char byte; scrub(), write(1, "ok\n", 3) == 3 && read(0, &byte, 1) == 1;) lose();
    return 0;
}
