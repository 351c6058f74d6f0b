// Judges whether each loop could run in parallel, from the run's dependences and the values that its code
// carries.
#pragma once

#include "memq/analyses/loops/state.h"
#include "memq/common/array.h"

// From best to worst. Profiles store these numbers, and the view `loops` names them.
enum grade {
    GRADE_NOT_REPEATED,
    GRADE_PARALLEL,
    GRADE_PRIVATE,
    GRADE_REDUCTION,

    GRADE_IDLE = 9,
    GRADE_UNKNOWN_VALUE,
    GRADE_UNKNOWN_ENDING,
    GRADE_SYSTEM_CALL,
    GRADE_INTERLEAVED,
    GRADE_CAPPED,
    GRADE_REWRITTEN,
    GRADE_PARTLY_SEEN,

    GRADE_EARLY_EXIT = 20,
    GRADE_OVERWRITES,
    GRADE_READS_AHEAD,
    GRADE_RECURRENCE,
};

struct verdict {
    enum grade grade;
    bool is_carried;
    char *clause;  // from sqlite3_malloc, or NULL
};

struct dependence_row {
    struct dependence dependence;  // In a register, its ends are locations, not references.
    const char *variable;
    bool is_in_register;
};

struct verdicts {
    ARRAY(struct dependence_row) dependences;
    ARRAY(const struct dependence *) found;  // by loop, then source
    size_t next;
};

// Call this first. False when memory runs out, here and below.
bool verdicts_begin(struct verdicts *verdicts);

// `loop` is the one with that id, as if its open entries had ended. Ids must rise from call to call.
bool verdicts_judge(struct verdicts *verdicts, uint32_t id, const struct loop *loop, struct verdict *verdict);

// A compiler makes several versions of one source loop, such as an unrolled one and one for the remaining
// iterations. Their ids are at most this far apart.
enum { MAX_VERSION_DISTANCE = 16 };
bool verdicts_are_versions(const struct loop *one, const struct loop *other);

// The Place of a location, outside any inlined code of the standard library, such as an iterator's.
uint32_t verdicts_place(uint32_t location);

void verdicts_free(struct verdicts *verdicts);
