#include "memq/tool/kernel.h"

uint64_t kernel_clock_ns(int clock) {
    struct vki_timespec now;
    system_call(clock_gettime, clock, &now);
    return nanoseconds(now.tv_sec, now.tv_nsec);
}

short kernel_poll(int fd, short events, int timeout_ms) {
    struct vki_pollfd watched = {.fd = fd, .events = events};
    return system_call(poll, &watched, 1, timeout_ms) > 0 ? watched.revents : 0;
}

void kernel_close(int *fd) {
    if (*fd >= 0) VG_(close)(*fd);
    *fd = -1;
}
