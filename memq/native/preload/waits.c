#include "memq/native/preload/waits.h"

#include <dlfcn.h>

#include "memq/native/preload/rings.h"

// Those that read, accept or connect may block on a socket that has a timeout.
// clang-format off
#define WAITS(X) \
    X(epoll_wait) X(epoll_pwait) X(epoll_pwait2) X(sigtimedwait) X(semtimedop) X(getrandom) \
    X(write) X(writev) X(send) X(sendto) X(sendmsg) X(sendmmsg) X(sendfile) X(sendfile64) X(splice) \
    X(read) X(readv) X(recv) X(recvfrom) X(recvmsg) X(recvmmsg) X(__read_chk) X(__recv_chk) X(__recvfrom_chk) \
    X(accept) X(accept4) X(connect)
// clang-format on

// The last of the fortified ones has seven arguments.
typedef long any_function(long, long, long, long, long, long, long);

// A signal's handler may fork, or end the recording, during the call.
hot_inline struct ring *own_ring(void) {
    return __atomic_load_n(&recorder.is_on, __ATOMIC_RELAXED) && self.producer && !self.is_inside
               ? self.producer->ring
               : NULL;
}

// This needs no fence. The collector makes system calls between its store and its load, and relies on
// `waiting_sp` only once the kernel has shown it the thread blocked.
hot_inline void set_waiting(uint64_t sp) {
    struct ring *ring = own_ring();
    if (!ring) return;
    __atomic_store_n(&ring->waiting_sp, sp, __ATOMIC_RELEASE);
    if (unlikely(shared_load(recorder.channel->is_stopping))) rings_sit_out_stop();
}

// The registers that calls preserve are saved above the local variable.
hot_inline long wait_in(any_function *function, long a, long b, long c, long d, long e, long f, long g) {
    __builtin_unwind_init();
    volatile uint64_t bottom = 0;
    set_waiting((uint64_t)&bottom);
    long result = function(a, b, c, d, e, f, g);
    set_waiting(0);
    return result;
}

// Another library's constructor may call one before the recorder has started.
#define WRAPPER(name)                                                                                        \
    static any_function *next_##name;                                                                        \
    EXPORTED any_function wrapper_##name __asm__(#name);                                                     \
    long wrapper_##name(long a, long b, long c, long d, long e, long f, long g) {                            \
        if (unlikely(!next_##name)) waits_init();                                                            \
        return wait_in(next_##name, a, b, c, d, e, f, g);                                                    \
    }
WAITS(WRAPPER)

#define LOOK_UP(name) next_##name = dlsym(RTLD_NEXT, #name);

void waits_init(void) { WAITS(LOOK_UP) }
