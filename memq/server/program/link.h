// The server's end of the link to the tool.
#pragma once

#include <sys/socket.h>

#include "memq/recording/link.h"

struct received {
    struct link_request request;
    char *text;           // to free; ends with a NUL
    int fd;               // or -1
    struct ucred sender;  // of any request but the first
};

// False once the tool is gone.
bool link_receive(struct received *received);

void link_answer(const struct link_request *request, bool succeeded, int64_t value, const void *body,
                 size_t size);

// The same with text for the user, or NULL.
void link_answer_text(const struct link_request *request, bool succeeded, const char *text);
