#include "memq/options/recorder.h"

const struct option_group flow_options = {
    .summary = "data that passes between functions, and between threads",
};
