#include <stdlib.h>

#include "memq/cli/command.h"
#include "memq/cli/site_changes.h"
#include "memq/client/baseline.h"
#include "memq/client/files.h"
#include "memq/client/messages.h"

struct side {
    struct picoql_result figures, limits;
};

static bool read_side(const char *name, const struct target_options *options, struct side *side,
                      struct picoql_error *error) {
    struct target target;
    if (!target_open(&target, name, options, error)) return false;
    char *limits = query_for_schema("main", "stack_limits");
    bool taken = site_figures_take(&target, MATCH_BY_FINGERPRINT, &side->figures, error) &&
                 target_query(&target, &(struct picoql_query){.sql = limits}, &side->limits, error);
    free(limits);
    target_close(&target);
    return taken;
}

static void side_deinit(struct side *side) {
    picoql_result_deinit(&side->figures);
    picoql_result_deinit(&side->limits);
}

static bool have_like_stacks(const struct side *old, const struct side *new) {
    return old->limits.row_count == 1 && new->limits.row_count == 1 &&
           old->limits.values->integer == new->limits.values->integer &&
           old->limits.values[1].integer == new->limits.values[1].integer;
}

// Matching across depths or recorders takes both in one database, and only a file can be attached to another.
static bool read_matched(const struct invocation *invocation, struct side *old, struct side *new,
                         struct picoql_error *error) {
    struct target_options options = invocation->target;
    struct target before, now;
    if (!target_open(&before, invocation->operands[0], &(struct target_options){0}, error)) return false;
    bool is_live = target_is_live(&before);
    char *snapshot = is_live ? temporary_file("snapshot", error) : NULL;
    options.baseline = is_live ? snapshot : before.profile;
    bool ok = (!is_live || (snapshot && target_save_temporary(&before, snapshot, error))) &&
              target_open(&now, invocation->operands[1], &options, error);
    if (ok) {
        picoql_result_deinit(&old->figures);
        picoql_result_deinit(&new->figures);
        ok = site_figures_take_matched(&now, &old->figures, &new->figures, error);
        target_close(&now);
    }
    if (snapshot) temporary_file_remove(snapshot);
    target_close(&before);
    return ok;
}

static int run(const struct invocation *invocation) {
    enum site_view view = option_value(invocation, "all") ? SITES_ALL : SITES_CHANGED;
    struct side old = {0}, new = {0};
    struct picoql_error error;
    bool printed = read_side(invocation->operands[0], &invocation->target, &old, &error) &&
                   read_side(invocation->operands[1], &invocation->target, &new, &error) &&
                   (have_like_stacks(&old, &new) || read_matched(invocation, &old, &new, &error)) &&
                   site_changes_print(&old.figures, &new.figures, view, stdout, invocation->mode, &error);
    side_deinit(&old);
    side_deinit(&new);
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
        "Profiles whose stacks differ in depth are compared on the frames that both have.\n"
        "OLD and NEW are each a running program's pid or socket, or a profile. `site` is the id in NEW.",
    .options = OPTIONS(OPTION("all", NULL, "Show the unchanged sites too"), ALLOC_FN_OPTION),
    .examples = "  memq diff before.memq 4242\n"
                "  memq diff --csv main.memq branch.memq\n",
    .min_operands = 2,
    .max_operands = 2,
    .prints_rows = true,
    .run = run,
};
