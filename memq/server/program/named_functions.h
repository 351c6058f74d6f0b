// Finds in a module the functions that options name, and marks them for the recorder.
#pragma once

#include "memq/recording/link.h"
#include "memq/tables/names/binaries.h"

void named_functions_mark(struct binary *binary, struct link_module *layout);
