#include "memq/server/link.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static bool receive_all(void *bytes, size_t size, int *fd) {
    struct iovec rest = {bytes, size};
    while (rest.iov_len) {
        _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof *fd)];
        struct msghdr message = {
            .msg_iov = &rest, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
        ssize_t done = recvmsg(SERVER_FD_LINK, &message, MSG_CMSG_CLOEXEC);
        if (done < 0 && errno == EINTR) continue;
        if (done <= 0) return false;
        const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        if (rights) memcpy(fd, CMSG_DATA(rights), sizeof *fd);
        rest = (struct iovec){(char *)rest.iov_base + done, rest.iov_len - done};
    }
    return true;
}

bool link_receive(struct received *received) {
    *received = (struct received){.fd = -1};
    if (!receive_all(&received->request, sizeof received->request, &received->fd)) return false;
    received->text = calloc(received->request.size + 1, 1);
    if (received->text && receive_all(received->text, received->request.size, &received->fd)) return true;
    free(received->text);
    return false;
}

static void send_all(const char *bytes, size_t size) {
    while (size) {
        ssize_t done = send(SERVER_FD_LINK, bytes, size, MSG_NOSIGNAL);
        if (done < 0 && errno != EINTR) return;
        if (done > 0) bytes += done, size -= done;
    }
}

void link_answer(const struct link_request *request, bool succeeded, int64_t value, const void *body,
                 size_t size) {
    struct link_answer answer = {
        .serial = request->serial, .succeeded = succeeded, .size = size, .value = value};
    send_all((const char *)&answer, sizeof answer);
    send_all(body, size);
}

void link_answer_text(const struct link_request *request, bool succeeded, const char *text) {
    link_answer(request, succeeded, 0, text, text ? strlen(text) : 0);
}
