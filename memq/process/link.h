// The recorder's end of the link to its server. The program goes on, whatever becomes of the server.
#pragma once

#include "memq/recording/link.h"

enum { LINK_POLL_MS = 100 };

// Takes over the descriptor on which this process's servers report to `memq run`.
void link_report_to(int fd);

// Starts a server on the present arena. On failure the user has been told why.
bool link_start(void);

// Closes the link, as a forked child must, and as tells the server that the recording is over.
void link_close(void);

// Whether there is a server, though maybe a stopped one.
bool link_is_open(void);

// This and the two that ask first start a server, in a forked child or if the last one has died.
bool link_is_up(void);

// Sends a request that has no answer, if it can go at once.
void link_tell(enum link_verb verb);

// Sends a request that must come before any other, even to a stopped server. Waits for one that runs.
void link_insist(enum link_verb verb);

// Leaves the arena's new file for a stopped server to find. With -1, or if that fails, the link is closed.
void link_tell_move(int arena_fd);

struct link_reply {
    bool succeeded;
    int64_t value;
    void *body;  // for host_free; ends with a NUL; NULL if there was no answer
};

// Sends a request with its `size` bytes of `text` and, unless it is -1, a descriptor. Waits for the answer.
// An analysis gets none in a child that is about to exec, which is not worth a server.
struct link_reply link_ask(struct link_request request, const char *text, int fd);

// The same for a request that reads the profile, and whose answer's text is for the user.
struct link_reply link_ask_aloud(struct link_request request, const char *text);

// To be asked every LINK_POLL_MS of a wait. False when the server is gone, or has stood still for seconds.
struct link_patience {
    uint32_t heartbeat, polls;
};
bool link_is_worth_waiting(struct link_patience *patience);
