#include "memq/server/parcel.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void take_descriptors(const struct cmsghdr *rights, struct enclosures *enclosures) {
    const int *fds = (const int *)CMSG_DATA(rights);
    for (size_t i = 0; i < (rights->cmsg_len - CMSG_LEN(0)) / sizeof *fds; i++) {
        if (enclosures->fd_count < SERVER_FD_END)
            enclosures->fds[enclosures->fd_count++] = fds[i];
        else
            close(fds[i]);
    }
}

ssize_t parcel_receive(int socket, void *bytes, size_t size, struct enclosures *enclosures) {
    _Alignas(
        struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof enclosures->fds)];
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    *enclosures = (struct enclosures){0};
    ssize_t done = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    if (done < 0) return done;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
        if (part->cmsg_type == SCM_RIGHTS) take_descriptors(part, enclosures);
        if (part->cmsg_type == SCM_CREDENTIALS)
            memcpy(&enclosures->sender, CMSG_DATA(part), sizeof enclosures->sender);
    }
    return done;
}

void enclosures_close(struct enclosures *enclosures) {
    while (enclosures->fd_count) close(enclosures->fds[--enclosures->fd_count]);
}

bool parcel_send(int socket, const void *bytes, size_t size, int fd) {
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
