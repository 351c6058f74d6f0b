// Adds up the counters of each shared cache line by thread and by variable or field.
#pragma once

#include "memq/analyses/flow/server/contention.h"
#include "memq/common/array.h"
#include "memq/tables/base/analyses.h"
#include "memq/tables/base/columns.h"

struct line_user {
    uint64_t address;  // of the line
    uint64_t accesses[DIRECTIONS];
    struct member member;
    uint32_t thread, site, place;
    uint8_t offset, busiest_offset;
    bool is_counted;  // else only its writes are known
    bool is_steady;   // its thread kept busy on the line
};

struct classified_line {
    struct line_sharing sharing;
    size_t first_user, user_count;
};

struct line_usage {
    ARRAY(struct classified_line) lines;  // as SHARED_LINES
    ARRAY(struct line_user) users;        // by line, then with the most writes first
};

// Of a thread that only read a line and has no counters there, a row says no more than that. A line that is
// not contended has rows for this many such threads.
size_t users_reader_limit(void);
bool users_may_lack_readers(void);

extern struct derived derived_line_usage;
extern struct derived derived_contention;  // the same, with only the contended lines' users

struct picoql_value user_name(const struct line_user *user);

// The variables that the threads keep busy on, in a contended line: one name, or two.
struct picoql_value name_contended(const struct line_usage *usage, const struct classified_line *line);

// Says in words who uses a line most: the threads that keep busy on it if it is contended, else any.
struct picoql_value describe_users(const struct line_usage *usage, const struct classified_line *line);
