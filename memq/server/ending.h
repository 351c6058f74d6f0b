// The last save, what becomes of the profile if that fails, and the reports to `memq run`.
#pragma once

#include "memq/recording/link.h"

// Tells `memq run`, if that started the program. Returns whether it was told.
bool report_event(const char *event, const char *key, const char *text);

// Saves the profile and stops the service. `last` is LINK_FINISH, or NULL if the program went without a word.
void ending_save(const struct link_request *last, bool is_verbose);
