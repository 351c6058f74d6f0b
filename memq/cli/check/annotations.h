// Violations as lines that an editor or a CI server ties to the source.
#pragma once

#include <stdio.h>

#include "memq/cli/check/rules.h"
#include "memq/client/target.h"

enum annotation_form { ANNOTATE_NONE, ANNOTATE_COMPILER, ANNOTATE_GITHUB };

// Writes a line for each row of a rule's `violations`. The target tells where a row's site or stack lies.
bool annotate_violations(FILE *out, enum annotation_form form, struct target *target, const struct rule *rule,
                         const struct picoql_result *violations, struct picoql_error *error);

// Writes one for a rule that failed without a row to show, or could not be judged. `rule` is NULL for an
// error of the whole check.
void annotate_outcome(FILE *out, enum annotation_form form, const struct rule *rule, const char *message);
