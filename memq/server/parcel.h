// Bytes on a Unix socket, with the descriptors that travel along and the kernel's word on who sent them.
#ifndef MEMQ_SERVER_PARCEL_H
#define MEMQ_SERVER_PARCEL_H

#include <stdbool.h>
#include <sys/socket.h>

#include "memq/recording/link.h"

struct enclosures {
    int fds[SERVER_FD_END];  // close-on-exec
    size_t fd_count;
    struct ucred sender;  // its real ids, if the socket had SO_PASSCRED at the sending; else all zeros
};

// One recvmsg(). The caller closes the descriptors.
ssize_t parcel_receive(int socket, void *bytes, size_t size, struct enclosures *enclosures);

void enclosures_close(struct enclosures *enclosures);

bool parcel_send(int socket, const void *bytes, size_t size, int fd);

#endif
