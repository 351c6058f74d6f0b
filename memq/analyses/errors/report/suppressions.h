// Memcheck's kinds of suppression, and the errors that each matches. Each error here is a struct fault.
#pragma once

#include "memq/tool/valgrind/error_manager.h"

bool suppressions_match(const void *error, const struct suppression *suppression);

// For --gen-suppressions.
struct suppression suppressions_for(const void *error);
