#include "memq/options/recorder.h"

const struct option_group errors_options = {
    .summary = "memory errors, with options that have the names and meanings of Memcheck's",
    .options =
        OPTIONS(OPTION_NUMBER("freelist-vol", "BYTES", "How much freed memory is kept from reuse",
                              .default_value = "20000000", .max = 1LL << 40),
                OPTION_YES_NO("undef-value-errors", "Report uses of unwritten bytes", .default_value = "yes"),
                OPTION_YES_NO("show-mismatched-frees", "Report a block that is freed by the wrong function",
                              .default_value = "yes")),
};
