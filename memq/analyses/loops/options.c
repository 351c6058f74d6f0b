#include "memq/options/recorder.h"

const struct option_group loops_options = {
    .summary = "loops in the tree of calls, with dependences and working sets"};
