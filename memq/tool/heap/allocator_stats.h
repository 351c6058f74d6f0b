// Answers a program that asks its allocator how much it has allocated, since the real one has seen none of
// it.
#pragma once

#include "memq/tool/heap/allocator_call.h"

// The function's result, or ALLOCATOR_DECLINED for any other question.
uint64_t allocator_stats_answer(const struct allocator_call *call);
