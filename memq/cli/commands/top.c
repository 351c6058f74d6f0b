#include "memq/cli/command.h"
#include "memq/cli/interval.h"
#include "memq/cli/top/dashboard.h"
#include "memq/cli/top/screen.h"
#include "memq/client/messages.h"

static int run(const struct invocation *invocation) {
    double every;
    struct picoql_error error;
    if (!interval_parse(option_value(invocation, "every"), &every, &error))
        return usage_error(&top_command, "%s", error.message);
    // A message would land in the middle of the screen.
    struct target_options options = invocation->target;
    options.quiet = true;
    struct target target;
    if (!screen_check(&error) || !target_open(&target, invocation->operands[0], &options, &error))
        return say_error(&error);
    bool ok = dashboard_run(&target, option_value(invocation, "sort"), every, &error);
    target_close(&target);
    return ok ? STATUS_OK : say_error(&error);
}

const struct command top_command = {
    .name = "top",
    .summary = "Watch the heap and its largest sites in the terminal",
    .usage = "[OPTION...] [TARGET]",
    .description =
        "Fills the terminal with the heap over time and a list of sites. Enter shows a site's holders and\n"
        "stack; l, g, r and p sort; q quits. Without a target, it attaches to the only running analysis.",
    .options = OPTIONS(
        OPTION_WORD("sort", "live, growth, rate, peak", "The order to start with", .default_value = "live"),
        OPTION("every", "SECONDS", "The least time between samples", .default_value = "1"), ALLOC_FN_OPTION),
    .examples = "  memq top\n"
                "  memq top --sort=growth --alloc-fn='z*alloc*' 4242\n"
                "  ssh -t server memq top\n",
    .max_operands = 1,
    .run = run,
};
