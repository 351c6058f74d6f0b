// Compares the sites of two moments or two builds.
#pragma once

#include "memq/client/target.h"

enum site_view {
    SITES_ALL,      // Old, new and change of each figure; the largest change in bytes, up or down, first.
    SITES_CHANGED,  // The same, without the sites whose figures are all as they were.
    SITES_GROWN,    // Fewer columns, and only the sites with more live bytes.
};

enum site_match {
    MATCH_BY_ID,           // For two moments of one process.
    MATCH_BY_FINGERPRINT,  // Sites that share one are summed.
};

// Release `figures` with picoql_result_deinit().
bool site_figures_take(struct target *target, enum site_match match, struct picoql_result *figures,
                       struct picoql_error *error);

// The figures of a target's baseline and its own, for profiles whose stacks differ in depth.
bool site_figures_take_matched(struct target *target, struct picoql_result *old, struct picoql_result *new,
                               struct picoql_error *error);

// When no site is to be shown, says so on standard error too.
bool site_changes_print(const struct picoql_result *old, const struct picoql_result *new, enum site_view view,
                        FILE *out, enum picoql_mode mode, struct picoql_error *error);
