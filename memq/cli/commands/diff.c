#include "memq/cli/command.h"
#include "memq/cli/site_changes.h"
#include "memq/client/messages.h"

static bool figures_of(const char *name, const struct target_options *options, struct picoql_result *figures,
                       struct picoql_error *error) {
    struct target target;
    if (!target_open(&target, name, options, error)) return false;
    bool taken = site_figures_take(&target, MATCH_BY_FINGERPRINT, figures, error);
    target_close(&target);
    return taken;
}

static int run(const struct invocation *invocation) {
    enum site_view view = option_value(invocation, "all") ? SITES_ALL : SITES_CHANGED;
    struct picoql_result old = {0}, new = {0};
    struct picoql_error error;
    bool printed = figures_of(invocation->operands[0], &invocation->target, &old, &error) &&
                   figures_of(invocation->operands[1], &invocation->target, &new, &error) &&
                   site_changes_print(&old, &new, view, stdout, invocation->mode, &error);
    picoql_result_deinit(&old);
    picoql_result_deinit(&new);
    return printed ? STATUS_OK : say_error(&error);
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Compare the sites of two moments or two builds",
    .usage = "[FORMAT] [OPTION...] OLD NEW",
    .description =
        "For each site that changed, prints the old and new live bytes, live objects and allocations, the\n"
        "largest change in bytes first. Sites are matched by fingerprint, so addresses and lines may "
        "differ.\n"
        "OLD and NEW are each a running program's pid or socket, or a profile. `site` is the id in NEW.",
    .options = (const struct command_option[]){{"all", NULL, "Show the unchanged sites too", 0},
                                               ALLOC_FN_OPTION,
                                               {0}},
    .examples = "  memq diff before.memq 4242\n"
                "  memq diff --csv main.memq branch.memq\n",
    .min_operands = 2,
    .max_operands = 2,
    .prints_rows = true,
    .run = run,
};
