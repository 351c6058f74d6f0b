// What each of libc's string and copy functions has to read, by the C standard, and a check of one call.
#pragma once

#include "memq/analyses/errors/report/fault.h"

// What in the scanned text stops a function, by its other text.
enum stop { STOPS_NOWHERE, STOPS_IN_SET, STOPS_OUTSIDE_SET, STOPS_AFTER_MATCH };

// Arguments are numbered from 1, and 0 is none.
struct contract {
    const char *name;
    uint8_t scanned;   // is read up to whichever comes first of the next five
    uint8_t compared;  // a character that differs in this, which is read as far
    uint8_t sought;    // this character
    uint8_t limit;     // this many characters
    bool is_text;      // a terminator
    uint8_t stop;      // enum stop
    uint8_t text;      // is read up to its terminator as well
    bool is_wide;
    bool ignores_case;
    bool goes_backwards;
    bool forbids_overlap;  // with the first argument, to which it copies
};

// Ends with a NULL name.
extern const struct contract contracts[];

// Whether it only moves bytes, and decides nothing by them.
static inline bool contract_only_copies(const struct contract *contract) {
    return !contract->is_text && !contract->sought && !contract->compared;
}

// The running thread is at the function's entry. `fault` has its location and its names.
void contracts_check(const struct contract *contract, struct fault fault);
