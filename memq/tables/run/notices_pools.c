// Notices on declarations of --pool-fn that do not fit the program.
#include "memq/tables/base/columns.h"
#include "memq/tables/run/notices.h"

static void add_about_function(const struct pool_function *function, struct notices *notices) {
    if (function->variable && !function->variable_address && function->calls)
        notices_add(notices, "pool_fn_mismatch",
                    "--pool-fn: no global pointer is called `%s`, so the blocks of `%s` belong to no pool.",
                    function->variable, function->name);
    if (function->has_clone)
        notices_add(notices, "pool_fn_mismatch",
                    "--pool-fn: the compiler made a copy of `%s` with other arguments, whose blocks were not "
                    "recorded. Declare it by its own symbol, which `nm` shows.",
                    function->name);
    if (function->bad_results)
        notices_add(
            notices, "pool_fn_mismatch",
            "--pool-fn: %llu of %llu calls of `%s` returned no memory of that size. Check the order of "
            "its arguments.",
            (unsigned long long)function->bad_results, (unsigned long long)function->calls, function->name);
    if (function->unknown_blocks)
        notices_add(
            notices, "pool_fn_unknown_block",
            "--pool-fn: %llu of %llu calls of `%s` were given no live block. Either the program freed it "
            "twice, or it came from a function that is inlined or not declared.",
            (unsigned long long)function->unknown_blocks, (unsigned long long)function->calls,
            function->name);
}

void notices_add_about_pools(struct notices *notices) {
    const struct run_settings *settings = &RUN->settings;
    for (uint32_t i = 0; i < settings->pool_function_count; i++) {
        const struct pool_function *function = &settings->pool_functions[i];
        if (!function->is_found && !function->has_clone)
            notices_add(
                notices, "pool_fn_missed",
                "--pool-fn: no function is called `%s`. One that is inlined or has no symbol cannot be "
                "followed.",
                function->name);
        add_about_function(function, notices);
    }
}
