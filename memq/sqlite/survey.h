// Finds out what a statement of the client's will ask of the program. SQLite tells a virtual table only of
// one scan at a time, but EXPLAIN shows every plan that it chose. If EXPLAIN's output changes, a survey finds
// nothing, and statements only hold the program for longer.
#pragma once

#include <sqlite3.h>

#include "memq/common/array.h"

struct survey {
    ARRAY(char *) plans;
    bool reads_memory;    // by value_of() or the like
    bool is_one_request;  // it has one scan, whose keys are all parameters
};

// False if the statement needs nothing of the program, or if that cannot be told. Then there is nothing to
// free.
bool survey_take(sqlite3_stmt *statement, struct survey *survey);
void survey_deinit(struct survey *survey);
