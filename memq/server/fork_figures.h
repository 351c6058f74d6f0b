// Gives a forked child the tables that it starts with, which `memq merge` subtracts from the child's.
#pragma once

#include "memq/recording/link.h"

// Answers LINK_FORKED.
void fork_figures_answer(const struct link_request *request);

// The first server also shares its debug info as it answers. This lets a descendant's server use that.
void fork_figures_inherit(void);
