#include "memq/server/program/link.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "memq/server/program/fd_message.h"

static bool receive_all(char *bytes, size_t size, struct received *received) {
    while (size) {
        struct ancillary enclosed;
        ssize_t done = fd_message_receive(SERVER_FD_LINK, bytes, size, &enclosed);
        if (done <= 0) return false;
        if (enclosed.fd_count) received->fd = enclosed.fds[--enclosed.fd_count];
        ancillary_close(&enclosed);
        received->sender = enclosed.sender;
        bytes += done, size -= done;
    }
    return true;
}

bool link_receive(struct received *received) {
    *received = (struct received){.fd = -1};
    if (!receive_all((char *)&received->request, sizeof received->request, received)) return false;
    received->text = received->request.size < SIZE_MAX ? calloc(received->request.size + 1, 1) : NULL;
    if (received->text && receive_all(received->text, received->request.size, received)) return true;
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
