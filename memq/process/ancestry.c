#include "memq/process/ancestry.h"

#include <errno.h>
#include <sys/socket.h>

#include "memq/process/gate.h"
#include "memq/process/host.h"
#include "memq/process/kernel.h"
#include "memq/process/link.h"
#include "memq/process/spawn.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/run/run.h"

#define ANCESTRY (&RUN->ancestry)

// `call` is sendto or recvfrom. False if the other process has gone first.
static bool transfer(long call, int socket, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        long more = arch_syscall(call, socket, (long)bytes + done, size - done, MSG_NOSIGNAL, 0, 0);
        if (more <= 0 && more != -EINTR) return false;
        if (more > 0) done += more;
    }
    return true;
}

// The child's request is one byte, with `*offer` unless that is -1. `call` is sendmsg or recvmsg.
static bool transfer_request(long call, int socket, int *offer) {
    _Alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof *offer)] = {0};
    *(struct cmsghdr *)rights = (struct cmsghdr){CMSG_LEN(sizeof *offer), SOL_SOCKET, SCM_RIGHTS};
    __builtin_memcpy(rights + CMSG_LEN(0), offer, sizeof *offer);
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = rights,
                             .msg_controllen = call == __NR_recvmsg || *offer >= 0 ? sizeof rights : 0};
    long done;
    while ((done = arch_syscall(call, socket, (long)&message, MSG_NOSIGNAL, 0, 0, 0)) == -EINTR) continue;
    if (done > 0 && message.msg_controllen) __builtin_memcpy(offer, rights + CMSG_LEN(0), sizeof *offer);
    return done > 0;
}

void ancestry_serve_child(int socket) {
    for (int offer = -1; transfer_request(__NR_recvmsg, socket, &offer);) {
        struct link_reply reply = link_ask((struct link_request){.verb = LINK_FORKED}, NULL, offer);
        kernel_close(&offer);
        if (transfer(__NR_sendto, socket, &reply.value, sizeof reply.value))
            transfer(__NR_sendto, socket, reply.body, reply.value);
        host_free(reply.body);
    }
}

void ancestry_begin_child(void) {
    uint32_t count = ANCESTRY->ancestor_count;
    struct ancestor *ancestors = arena_allocate((count + 1) * sizeof *ancestors);
    if (count) __builtin_memcpy(ancestors, ANCESTRY->ancestors, count * sizeof *ancestors);
    ancestors[count] = (struct ancestor){run_identity(), NOW->clock, HEAP->last_object_id};
    arena_release((void *)ANCESTRY->ancestors, count * sizeof *ancestors);
    arena_release((void *)ANCESTRY->parent_tables, ANCESTRY->parent_tables_size);
    *ANCESTRY = (struct ancestry){.ancestors = ancestors, .ancestor_count = count + 1};
    RUN->inherited = (struct inheritance){NOW->clock, HEAP->allocs, HEAP->allocated_bytes};
}

void ancestry_ask_parent(int socket) {
    int offer = socket < 0 ? -1 : spawn_open_offer(socket);
    transfer_request(__NR_sendmsg, socket, &offer);
    kernel_close(&offer);
}

static void keep_tables(const void *tables, size_t size) {
    gate_enter();
    void *kept = __builtin_memcpy(arena_allocate(size), tables, size);
    ANCESTRY->parent_tables_size = size;
    publish_fence();
    ANCESTRY->parent_tables = kept;
    gate_leave();
}

// The parent is let go first, since a client may hold this process at the gate.
void ancestry_part_from_parent(int *socket) {
    spawn_close_offer();
    int64_t size = 0;
    void *tables = NULL;
    bool has_come = transfer(__NR_recvfrom, *socket, &size, sizeof size) && size &&
                    transfer(__NR_recvfrom, *socket, tables = host_allocate(size), size);
    kernel_close(socket);
    if (has_come && !(RUN->notices & NOTICE_ARENA_FULL)) keep_tables(tables, size);
    host_free(tables);
}
