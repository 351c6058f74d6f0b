// Each thread blocks in a call that a stop would cut short, and holds a block only in a register. After a
// line of input, the program lets the calls finish and prints what they returned. The last call has a
// timeout, and prints "tick" whenever that runs out.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "apart.h"

enum { BYTES = 1 << 22, TIMEOUT_MS = 1000 };

static char bytes[BYTES];
static int pipe_ends[2], sockets[2];
static pthread_barrier_t ready;

APART static void scrub(void) {
    volatile char pad[16384];
    for (size_t i = 0; i < sizeof pad; i++) pad[i] = 0;
}

APART static void *write_all(void *result) {
    char *block = malloc(1001);
    pthread_barrier_wait(&ready);
    scrub();
    *(long *)result = write(pipe_ends[1], bytes, BYTES);
    close(pipe_ends[1]);
    *(volatile char *)block = 0;
    free(block);
    return NULL;
}

APART static void *receive_all(void *result) {
    char text[6];
    pthread_barrier_wait(&ready);
    *(long *)result = recv(sockets[0], text, sizeof text, MSG_WAITALL);
    return NULL;
}

APART static void *tick(void *unused) {
    int fd = epoll_create1(0);
    while (epoll_wait(fd, &(struct epoll_event){0}, 1, TIMEOUT_MS) == 0)
        if (write(STDOUT_FILENO, "tick\n", 5) != 5) break;
    _exit(9);
    return unused;
}

int main(void) {
    pthread_t writer, receiver, ticker;
    long written = 0, received = 0;
    pthread_barrier_init(&ready, NULL, 3);
    if (pipe(pipe_ends) || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) || send(sockets[1], "one", 3, 0) != 3)
        return 1;
    pthread_create(&writer, NULL, write_all, &written);
    pthread_create(&receiver, NULL, receive_all, &received);
    pthread_barrier_wait(&ready);
    pthread_create(&ticker, NULL, tick, NULL);
    getchar();
    send(sockets[1], "two", 3, 0);
    pthread_join(receiver, NULL);
    static char drained[BYTES];
    while (read(pipe_ends[0], drained, BYTES) > 0) continue;
    pthread_join(writer, NULL);
    printf("%ld %ld\n", written, received);
    return 0;
}
