#include "memq/server/program/fd_message.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void take_descriptors(const struct cmsghdr *rights, struct ancillary *ancillary) {
    const int *fds = (const int *)CMSG_DATA(rights);
    for (size_t i = 0; i < (rights->cmsg_len - CMSG_LEN(0)) / sizeof *fds; i++) {
        if (ancillary->fd_count < SERVER_FD_END)
            ancillary->fds[ancillary->fd_count++] = fds[i];
        else
            close(fds[i]);
    }
}

ssize_t fd_message_receive(int socket, void *bytes, size_t size, struct ancillary *ancillary) {
    _Alignas(
        struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof ancillary->fds)];
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    *ancillary = (struct ancillary){0};
    ssize_t done = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    if (done < 0) return done;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
        if (part->cmsg_type == SCM_RIGHTS) take_descriptors(part, ancillary);
        if (part->cmsg_type == SCM_CREDENTIALS)
            memcpy(&ancillary->sender, CMSG_DATA(part), sizeof ancillary->sender);
    }
    return done;
}

void ancillary_arrange(const struct ancillary *ancillary, uint32_t present) {
    size_t next = 0;
    for (int fd = 0; fd < SERVER_FD_END && next < ancillary->fd_count; fd++)
        if (present & 1U << fd) dup2(ancillary->fds[next++], fd);
}

void ancillary_close(struct ancillary *ancillary) {
    while (ancillary->fd_count) close(ancillary->fds[--ancillary->fd_count]);
}

bool fd_message_send(int socket, const void *bytes, size_t size, int fd) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    struct cmsghdr *rights = (struct cmsghdr *)control;
    *rights = (struct cmsghdr){CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) == (ssize_t)size;
}
