// Prints errors in the wording of Memcheck's log and XML, which other programs parse.
#pragma once

#include "memq/analyses/errors/report/fault.h"
#include "memq/tool/valgrind/valgrind.h"

void messages_print_fault(const struct fault *fault, ExeContext *where);
void messages_print_origin(enum origin_kind kind, ExeContext *where);

// As "a heap allocation".
const HChar *messages_origin_name(enum origin_kind kind);
