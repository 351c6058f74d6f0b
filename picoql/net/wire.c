#include "picoql/net/wire.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 64 * 1024 };

static bool reserve(struct picoql_buffer *buffer, size_t more) {
    if (buffer->capacity - buffer->end >= more) return true;
    size_t size = picoql_buffer_size(buffer);
    if (buffer->start) memmove(buffer->bytes, buffer->bytes + buffer->start, size);
    buffer->start = 0;
    buffer->end = size;
    if (buffer->capacity - size >= more) return true;
    char *bytes = realloc(buffer->bytes, 2 * (size + more));
    if (!bytes) return false;
    buffer->bytes = bytes;
    buffer->capacity = 2 * (size + more);
    return true;
}

static int append(const char *bytes, size_t size, void *context) {
    struct picoql_buffer *buffer = context;
    if (!reserve(buffer, size)) return -1;
    memcpy(buffer->bytes + buffer->end, bytes, size);
    buffer->end += size;
    return 0;
}

bool picoql_wire_receive(struct picoql_wire *wire) {
    if (!reserve(&wire->in, READ_BYTES)) wire->ended = true;
    if (wire->ended) return false;
    ssize_t size = recv(wire->fd, wire->in.bytes + wire->in.end, READ_BYTES, MSG_DONTWAIT);
    if (size > 0)
        wire->in.end += size;
    else
        wire->ended = size == 0 || (errno != EAGAIN && errno != EINTR);
    return size > 0;
}

const char *picoql_wire_peek(struct picoql_wire *wire, size_t *length) {
    size_t size = picoql_buffer_size(&wire->in);
    if (size == 0) return NULL;
    const char *line = wire->in.bytes + wire->in.start;
    const char *end = memchr(line + wire->searched, '\n', size - wire->searched);
    *length = wire->searched = end ? (size_t)(end - line) : size;
    return end ? line : NULL;
}

void picoql_wire_drop(struct picoql_wire *wire, size_t length) {
    wire->in.start += length + (length < picoql_buffer_size(&wire->in));
    wire->searched = 0;
}

bool picoql_wire_queue(struct picoql_wire *wire, json_t *json) {
    size_t size = picoql_buffer_size(&wire->out);
    bool ok = json && json_dump_callback(json, append, &wire->out, JSON_COMPACT) == 0 &&
              append("\n", 1, &wire->out) == 0;
    json_decref(json);
    if (!ok) wire->out.end = wire->out.start + size;
    return ok;
}

bool picoql_wire_send(struct picoql_wire *wire) {
    struct picoql_buffer *out = &wire->out;
    if (picoql_buffer_size(out) == 0) return true;
    ssize_t size =
        send(wire->fd, out->bytes + out->start, picoql_buffer_size(out), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size > 0) out->start += size;
    return size >= 0 || errno == EAGAIN || errno == EINTR;
}

bool picoql_wire_wait(const struct picoql_wire *wire, short events, int milliseconds) {
    return poll(&(struct pollfd){.fd = wire->fd, .events = events}, 1, milliseconds) > 0;
}

void picoql_wire_close(struct picoql_wire *wire) {
    if (wire->fd >= 0) close(wire->fd);
    free(wire->in.bytes);
    free(wire->out.bytes);
    *wire = (struct picoql_wire){.fd = -1, .ended = true};
}

bool picoql_socket_address(const char *path, struct sockaddr_un *address, struct picoql_error *error) {
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof address->sun_path)
        return picoql_fail(error, PICOQL_ERROR_FAILED, "a socket's path must have 1 to %zu bytes: %s",
                           sizeof address->sun_path - 1, path);
    memcpy(address->sun_path, path, length + 1);
    return true;
}

int picoql_socket_connect(const struct sockaddr_un *address) {
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || connect(fd, (const struct sockaddr *)address, sizeof *address) == 0) return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

uid_t picoql_socket_user(int fd) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.uid : (uid_t)-1;
}
