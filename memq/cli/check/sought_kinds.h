// Tells which values of a column `kind` a rule looks for. A profile has no row of a kind that its run could
// not find, so the columns that a rule reads do not show that it asks in vain.
#pragma once

#include "memq/client/script.h"

struct sought_kinds {
    char *terms;  // A JSON array of [operator, text], where the operator is =, GLOB or LIKE. The caller frees
                  // it.
    bool is_all;  // Rows of `findings` of other kinds cannot matter to the rule.
};

struct sought_kinds sought_kinds_find(const char *text, const struct script *script);
