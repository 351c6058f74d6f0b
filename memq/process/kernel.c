#include "memq/process/kernel.h"

#include <fcntl.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

uint64_t kernel_clock_ns(int clock) {
    struct timespec now = {0};
    system_call(clock_gettime, clock, &now);
    return nanoseconds(now.tv_sec, now.tv_nsec);
}

short kernel_poll(int fd, short events, int timeout_ms) {
    struct pollfd watched = {.fd = fd, .events = events};
    struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    return system_call(ppoll, &watched, 1, &timeout) > 0 ? watched.revents : 0;
}

void kernel_close(int *fd) {
    if (*fd >= 0) system_call(close, *fd);
    *fd = -1;
}

bool kernel_can_create_in(const char *folder) {
    return system_call(faccessat, AT_FDCWD, folder, W_OK | X_OK) == 0;
}
