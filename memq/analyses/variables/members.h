// Names the field at an offset, for the tables of other analyses.
#pragma once

#include "memq/tables/base/analyses.h"

// See `member_at` and `local_at` in struct analysis_tables.
struct member variables_member_at(uint32_t site, uint32_t module, uint64_t offset);
struct member variables_local_at(uint32_t function, int64_t offset, uint32_t stack);
