// Compilers may turn `a && b` into `b && a`, and so branch on a value that is undefined whenever `a` is
// false. That branch decides nothing: the next one, which is defined, leads to where its other way does.
#pragma once

#include "memq/analyses/errors/instrument/bits.h"

// For a superblock's conditional exit, with all registers up to date: whether it now decides nothing in this
// way. NULL if it never can.
IRExpr *conjunctions_excuse(const IRSB *superblock, const IRStmt *exit);
