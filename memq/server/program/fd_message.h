// Bytes on a Unix socket, with the descriptors that travel along and the kernel's word on who sent them.
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

#include "memq/recording/link.h"

struct ancillary {
    int fds[SERVER_FD_END];  // close-on-exec
    size_t fd_count;
    struct ucred sender;  // its real ids, if the socket had SO_PASSCRED at the sending; else all zeros
};

// One recvmsg(). The caller closes the descriptors.
ssize_t fd_message_receive(int socket, void *bytes, size_t size, struct ancillary *ancillary);

// Copies each descriptor to the number of the next bit in `present`.
void ancillary_arrange(const struct ancillary *ancillary, uint32_t present);

void ancillary_close(struct ancillary *ancillary);

bool fd_message_send(int socket, const void *bytes, size_t size, int fd);
