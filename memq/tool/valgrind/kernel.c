#include "memq/tool/valgrind/kernel.h"

#include "memq/tool/valgrind/valgrind.h"

uint64_t kernel_clock_ns(int clock) {
    struct vki_timespec now;
    system_call(clock_gettime, clock, &now);
    return nanoseconds(now.tv_sec, now.tv_nsec);
}

short kernel_poll(int fd, short events, int timeout_ms) {
    struct vki_pollfd watched = {.fd = fd, .events = events};
    struct vki_timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    return system_call(ppoll, &watched, 1, &timeout) > 0 ? watched.revents : 0;
}

void kernel_close(int *fd) {
    if (*fd >= 0) VG_(close)(*fd);
    *fd = -1;
}
