// The optional analyses, which --collect turns on.
//
// Each is a folder here with three parts: what it keeps in the arena; NAME_recorder, which is linked into
// the tool (recorder.h); and NAME_tables, which is linked into the server (tables.h). To add one, write
// those, name it below, and include its build.mk in the one beside this file.
#ifndef MEMQ_ANALYSES_LIST_H
#define MEMQ_ANALYSES_LIST_H

#include "memq/profile/profile.h"

// clang-format off
#define MEMQ_ANALYSES(X) \
    X(variables) \
    X(cache) \
    X(errors) \
    X(flow) \
    X(loops)

// clang-format on

#define ANALYSIS_ID(name) ANALYSIS_##name,
enum analysis { MEMQ_ANALYSES(ANALYSIS_ID) ANALYSIS_COUNT };
#undef ANALYSIS_ID

_Static_assert((int)ANALYSIS_COUNT <= (int)MAX_ANALYSES, "the profile has a place for each");

static inline bool analysis_is_on(enum analysis analysis) {
    return PROFILE->run.settings.analyses >> analysis & 1;
}

// The root of an analysis's state, which its `init` allocates in the arena.
#define ANALYSIS_STATE(name) ((struct name##_state *)PROFILE->analyses[ANALYSIS_##name])

#endif
