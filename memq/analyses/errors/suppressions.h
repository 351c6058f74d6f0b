// Memcheck's kinds of suppression, and the errors that each matches. These are callbacks of Valgrind's error
// manager, for errors whose `extra` is a struct fault.
#ifndef MEMQ_ANALYSES_ERRORS_SUPPRESSIONS_H
#define MEMQ_ANALYSES_ERRORS_SUPPRESSIONS_H

#include "memq/tool/valgrind.h"

Bool suppressions_recognise(const HChar *name, Supp *suppression);
Bool suppressions_read_extra(Int fd, HChar **line, SizeT *capacity, Int *line_number, Supp *suppression);
Bool suppressions_match(const Error *error, const Supp *suppression);

// For --gen-suppressions.
const HChar *suppressions_kind_for(const Error *error);
SizeT suppressions_extra_for(const Error *error, HChar *text, Int size);

#endif
