// The full translation of a superblock, which follows each undefined bit and its origin, and reports where
// they decide a branch or form an address.
#pragma once

#include "memq/tool/instrument/translation.h"

void full_begin(struct translation *translation);

// As the hooks of these names.
void full_before_statement(struct translation *translation, int index);
void full_after_statement(struct translation *translation, int index);
void full_instrument_exit(struct translation *translation, const IRStmt *exit);
