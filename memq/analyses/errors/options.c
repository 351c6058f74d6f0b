#include "memq/options/recorder.h"

const struct option_group errors_options = {
    .summary =
        "memory errors and undefined values, with options that have the names and meanings of Memcheck's",
    .options = OPTIONS(
        OPTION_YES_NO("undef-value-errors", "Report uses of undefined values", .default_value = "yes"),
        OPTION_YES_NO("track-origins", "Print where undefined values come from; `errors` always says",
                      .default_value = "yes"),
        OPTION_WORD("expensive-definedness-checks", "no, auto, yes",
                    "Has no effect, since memq always makes them", .default_value = "auto"),
        OPTION_YES_NO("partial-loads-ok",
                      "Let an aligned load of 4 bytes or more lie partly outside its block",
                      .default_value = "yes"),
        OPTION_YES_NO("show-mismatched-frees", "Report a block that is freed by the wrong function",
                      .default_value = "yes"),
        OPTION_YES_NO("show-realloc-size-zero", "Has no effect, since such a realloc is no error in memq",
                      .default_value = "no"),
        OPTION_NUMBER("freelist-vol", "BYTES", "How much freed memory is kept from reuse",
                      .default_value = "20000000", .max = 1LL << 40),
        OPTION_NUMBER("freelist-big-blocks", "BYTES", "Freed blocks of this size or more are reused first",
                      .default_value = "1000000", .max = 1LL << 40),
        OPTION_WORD("keep-stacktraces", "none, alloc, free, alloc-then-free, alloc-and-free",
                    "Has no effect, since memq keeps both stacks of a block",
                    .default_value = "alloc-and-free"),
        OPTION_HEX("malloc-fill", "BYTE", "Fill new blocks with this, and leave them undefined", .max = 0xff),
        OPTION_HEX("free-fill", "BYTE", "Fill freed blocks with this", .max = 0xff),
        OPTION("ignore-ranges", "0xSTART-0xEND,...", "Report no invalid access to these addresses",
               .repeats = true),
        OPTION("ignore-range-below-sp", "FAR-NEAR",
               "Report no access at these distances below the stack pointer"),
        OPTION_YES_NO("workaround-gcc296-bugs", "The same as --ignore-range-below-sp=1024-1",
                      .default_value = "no")),
};
