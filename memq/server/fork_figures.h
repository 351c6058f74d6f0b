// Gives a forked child the tables that it starts with, which `memq merge` subtracts from the child's.
#pragma once

#include "memq/recording/link.h"

// Answers LINK_FORKED.
void fork_figures_answer(const struct link_request *request);

// For a child that starts a server of its own, the first server shares the debug info that it has unpacked.
// The second function lets a descendant's server use that.
void fork_figures_share_dwarf(void);
void fork_figures_inherit(void);
