// Lines over a Unix socket. Nothing here blocks but picoql_wire_wait, so each side decides how long to wait.
#ifndef PICOQL_NET_WIRE_H
#define PICOQL_NET_WIRE_H

#include <jansson.h>
#include <sys/un.h>

#include "picoql/error.h"

enum { PICOQL_TICK_MS = 50 };  // how often a wait looks at flags and clocks

struct picoql_buffer {
    char *bytes;
    size_t start, end, capacity;
};

struct picoql_wire {
    int fd;
    struct picoql_buffer in, out;
    size_t searched;  // bytes of `in` known to hold no line end
    bool ended;       // nothing more will arrive
};

// Reads what has arrived; false when nothing has.
bool picoql_wire_receive(struct picoql_wire *wire);

// The next line, without its end, or NULL. It stays until dropped, and may move on the next receive.
const char *picoql_wire_peek(struct picoql_wire *wire, size_t *length);
void picoql_wire_drop(struct picoql_wire *wire, size_t length);

// Takes the reference. False when `json` is NULL or memory runs out.
bool picoql_wire_queue(struct picoql_wire *wire, json_t *json);

// Writes what the socket will take; false when the other side has gone.
bool picoql_wire_send(struct picoql_wire *wire);

// For poll events; false on a timeout or a signal.
bool picoql_wire_wait(const struct picoql_wire *wire, short events, int milliseconds);

void picoql_wire_close(struct picoql_wire *wire);

static inline size_t picoql_buffer_size(const struct picoql_buffer *buffer) {
    return buffer->end - buffer->start;
}

bool picoql_socket_address(const char *path, struct sockaddr_un *address, struct picoql_error *error);

// A connected, non-blocking socket, or -1 with errno set.
int picoql_socket_connect(const struct sockaddr_un *address);

// The user at the other end, or for a listening socket the one who listened. -1 if there is none.
uid_t picoql_socket_user(int fd);

#endif
