// The overflow of `contexts`: the work that the tree has no row for, by function.
//
// Each function's figures are counted apart from the tree, so its overflow is what its contexts lack of them.
// They lack the calls that the tree had no room for, and code that ran in another function's frame, as
// compiled code does that replaces an interpreted function on the stack.
#pragma once

#include "memq/tables/code/contexts.h"

// The id of the overflow's root. A function's row has this plus the function's, so the same in every
// snapshot.
enum { OVERFLOW_ROOT = 1 << 25 };

// Appends its rows, if it has any, to those of the tree. False when memory runs out.
bool overflow_add(struct context_tree *tree, const struct snapshot *snapshot);
