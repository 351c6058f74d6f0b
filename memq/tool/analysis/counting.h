// Decides when reads and writes count: by MEMQ_COUNTING, --collect-atstart, --toggle-collect and the server's
// command `collect`. While they do not, the analyses that can sleep do so.
//
// The switch may change at every request of a server, so no change but the first has code translated again.
// From then on a superblock's first translation leaves those analyses out, and while counting is on, it goes
// straight to a fallback that has them.
#pragma once

#include "memq/recording/code/code.h"

// 1 while counting is on, for translated code.
extern uint64_t counting_is_on;

// Points at 0 once the function of --toggle-collect that was open has ended.
extern const uint64_t *counting_toggle_depth;

// After the analyses have begun.
void counting_init(void);

// MEMQ_COUNTING.
void counting_request(bool is_on);

// Reads the mailbox, and follows a change of thread. NOW->clock must be up to date.
void counting_review(void);

// For translated code: a function of --toggle-collect was entered; and frames may have closed or changed.
void counting_enter(const struct function *function, uint64_t clock);
void counting_follow_frames(uint64_t clock);
