#include "memq/options/recorder.h"

const struct option_group variables_options = {
    .summary = "accesses by variable, type and field",
};
