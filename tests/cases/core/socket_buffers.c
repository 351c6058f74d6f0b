// Only what the kernel moved counts, though Valgrind announces whole buffers.
// cc: -O1 -D_GNU_SOURCE
#include <fcntl.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// NOLINTBEGIN(*.Malloc)
int main(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends)) return 1;
    struct iovec out = {calloc(1, 100), 10}, in[] = {{malloc(200), 4}, {malloc(300), 300}};
    struct mmsghdr sent = {.msg_hdr = {.msg_iov = &out, .msg_iovlen = 1}};
    if (sendmmsg(-1, &sent, 1, 0) != -1 || sendmmsg(ends[0], &sent, 1, 0) != 1) return 2;
    if (recv(ends[1], malloc(400), 400, MSG_PEEK) != 10) return 3;
    if (recv(ends[1], malloc(500), 3, MSG_PEEK | MSG_TRUNC) != 10) return 4;
    if (recvmsg(ends[1], &(struct msghdr){.msg_iov = in, .msg_iovlen = 2}, 0) != 10) return 5;
    if (pipe(ends) || vmsplice(ends[1], &out, 1, 0) != 10) return 6;
    if (vmsplice(ends[0], &(struct iovec){malloc(700), 700}, 1, 0) != 10) return 7;
    char copy[10];
    struct iovec own = {calloc(1, 800), 800}, short_of_it = {copy, sizeof copy};
    if (process_vm_writev(getpid(), &own, 1, &short_of_it, 1, 0) != 10) return 8;
    return (int)syscall(SYS_futex, calloc(1, 600), FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}
// NOLINTEND(*.Malloc)

// query: SELECT size, reads, read_bytes, writes, written_bytes, untouched_bytes FROM objects WHERE kind = 'heap' AND function = 'main' ORDER BY size
// expect: 100|2|20|0|0|90
// expect: 200|0|0|1|4|196
// expect: 300|0|0|1|6|294
// expect: 400|0|0|1|10|390
// expect: 500|0|0|1|3|497
// expect: 600|0|0|0|0|600
// expect: 700|0|0|1|10|690
// expect: 800|1|10|0|0|790
