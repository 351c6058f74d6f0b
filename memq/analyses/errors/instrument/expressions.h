// The shadows of pure expressions and of registers.
#pragma once

#include "memq/analyses/errors/instrument/bits.h"

// `temporaries` has those of the superblock that the atom or expression is from.
struct shadowed expressions_atom(const struct shadowed *temporaries, IRExpr *atom);

// Of anything but a load. The expression is evaluated anew, which costs nothing where no rule needs its
// value.
struct shadowed expressions_evaluate(const struct shadowed *temporaries, const IRExpr *expression);

struct shadowed expressions_get(int offset, IRType type);
void expressions_put(int offset, struct shadowed data);
void expressions_put_indexed(const IRPutI *put, struct shadowed data);
