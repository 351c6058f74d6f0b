// One leak check, printed in the wording of Memcheck's log and XML, which other programs parse. Leaks count
// for --error-exitcode, but have no rows in `errors`.
#pragma once

#include "memq/analyses/errors/leaks/records.h"

// Which records to show, by their change since the check before. The numbers are those of memcheck.h.
enum leak_changes { CHANGES_ANY, CHANGES_INCREASED, CHANGES_CHANGED, CHANGES_NEW };

struct leak_check {
    bool is_full;                       // or else only a summary
    unsigned shown_kinds, error_kinds;  // a bit for each enum leak_kind
    unsigned heuristics;
    enum leak_changes changes;
    uint64_t most_shown;  // or 0 for all
    bool is_from_monitor;
};

// Of the latest check, by kind.
enum { LEAK_SUPPRESSED = LEAK_KINDS };
extern struct amount leak_totals[LEAK_SUPPRESSED + 1];

void leak_check_run(const struct leak_check *check);
