// The fast translation of a superblock, which is right only while it meets no undefined bit and no error.
//
// A guard at its start tests the registers that it uses, and all that it will load from the stack and from
// constant addresses. Each other load is tested as it comes. If a test fails, the full translation takes over
// from that instruction. So all values here are defined, and a store has only to mark its bytes.
#pragma once

#include "memq/tool/instrument/translation.h"

// False if the superblock needs the full translation.
bool fast_begin(const struct translation *translation);

// At its first instruction.
void fast_emit_guard(struct translation *translation);

// As the hooks of these names.
bool fast_before_statement(struct translation *translation, int index, uint32_t access_site);
bool fast_may_leave_before(int index);
