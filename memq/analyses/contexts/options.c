#include "memq/options/recorder.h"

const struct option_group contexts_options = {.summary = "reads and writes by calling context"};
