// The functions that map memory. libc's own calls of them, as for a thread's stack, do not come here.
#include <stdarg.h>
#include <sys/mman.h>

#include "memq/native/preload/libraries.h"
#include "memq/native/preload/unwinder.h"

// What an allocator maps is its heap, also when one of its own threads does it.
static bool enter_from(const void *caller) {
    if (!entry_enter()) return false;
    if (!span_has(libraries.allocator, (uint64_t)caller)) return true;
    entry_leave();
    return false;
}

static void send_mapping(struct event event, const struct call *call) {
    event.stack = unwinder_send_stack(call);
    rings_send(self.producer, event);
}

// The collector finds a file's name in the data.
static void send_path(int fd) {
    char link[sizeof "/proc/self/fd/2147483647"] = "/proc/self/fd/", path[1024];
    size_t length = sizeof "/proc/self/fd/" - 1;
    for (int rest = fd; rest >= 10; rest /= 10) length++;
    do link[length--] = '0' + fd % 10;
    while (fd /= 10);
    long size = system_call(readlinkat, 0, link, path, sizeof path);
    if (size > 0) rings_send_data(self.producer, path, size);
}

EXPORTED void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset) {
    if (!enter_from(__builtin_return_address(0))) return next.mmap(addr, len, prot, flags, fd, offset);
    void *start = next.mmap(addr, len, prot, flags, fd, offset);
    if (start != MAP_FAILED) {
        uint16_t stack = unwinder_send_stack(CALL_OF(mmap));
        if (!(flags & MAP_ANONYMOUS)) send_path(fd);
        rings_send(
            self.producer,
            (struct event){.kind = EVENT_MAP, .stack = stack, .address = (uint64_t)start, .size = len});
    }
    entry_leave();
    return start;
}

EXPORTED void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
    __attribute__((alias("mmap")));

// The event must come first, so it is sent only for arguments that the kernel accepts.
EXPORTED int munmap(void *addr, size_t len) {
    if (!enter_from(__builtin_return_address(0))) return next.munmap(addr, len);
    uint64_t start = (uint64_t)addr;
    if (start % CHANNEL_PAGE == 0 && len && len < USER_ADDRESS_LIMIT && start <= USER_ADDRESS_LIMIT - len)
        rings_send(self.producer, (struct event){.kind = EVENT_UNMAP, .address = start, .size = len});
    int result = next.munmap(addr, len);
    entry_leave();
    return result;
}

EXPORTED void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(arguments, void *) : NULL;
    va_end(arguments);
    if (!enter_from(__builtin_return_address(0))) return next.mremap(addr, old_len, new_len, flags, wanted);
    rings_send(self.producer,
               (struct event){.kind = EVENT_REMAPPING, .address = (uint64_t)addr, .size = old_len});
    void *start = next.mremap(addr, old_len, new_len, flags, wanted);
    if (start != MAP_FAILED)
        send_mapping((struct event){.kind = EVENT_REMAP,
                                    .flags = flags & MREMAP_DONTUNMAP ? EVENT_KEEPS_OLD : 0,
                                    .address = (uint64_t)start,
                                    .size = new_len},
                     CALL_OF(mremap));
    entry_leave();
    return start;
}
