#include "memq/options/recorder.h"

const struct option_group loops_options = {
    .summary = "the tree of calls and loops, with dependences and working sets",
    .options = OPTIONS(OPTION_NUMBER("max-contexts", "N", "The most nodes in that tree",
                                     .default_value = "100000", .min = 1, .max = 10000000)),
};
