#include "memq/analyses/errors/suppressions.h"

#include "memq/analyses/errors/report.h"

enum target { BAD_ACCESS, UNWRITTEN, PARAMETER, BAD_FREE };

static const struct kind {
    const HChar *name;
    enum target target;
    unsigned size;  // of a bad access
} kinds[] = {
    {"Addr1", BAD_ACCESS, .size = 1}, {"Addr2", BAD_ACCESS, .size = 2},   {"Addr4", BAD_ACCESS, .size = 4},
    {"Addr8", BAD_ACCESS, .size = 8}, {"Addr16", BAD_ACCESS, .size = 16}, {"Addr32", BAD_ACCESS, .size = 32},
    {"Cond", .target = UNWRITTEN},    {"Value*", .target = UNWRITTEN},    {"Param", .target = PARAMETER},
    {"Free", .target = BAD_FREE},
};

static enum target target_of(const struct fault *fault) {
    if (fault->parameter) return PARAMETER;
    if (fault->kind == ERROR_UNWRITTEN_READ) return UNWRITTEN;
    return fault->size ? BAD_ACCESS : BAD_FREE;
}

// Memcheck has string functions of its own, which make other accesses than libc's. It has no name for an
// access of an odd size.
static bool covers(const struct kind *kind, const struct fault *fault) {
    if (kind->target != target_of(fault)) return false;
    bool has_named_size = !fault->names && fault->size <= 32 && __builtin_popcountll(fault->size) == 1;
    return kind->target != BAD_ACCESS || !has_named_size || kind->size == fault->size;
}

bool suppressions_match(const void *error, const struct suppression *suppression) {
    const struct fault *fault = error;
    for (const struct kind *kind = kinds; kind < kinds + sizeof kinds / sizeof *kinds; kind++)
        if (covers(kind, fault) && VG_(string_match)(kind->name, suppression->kind))
            return !fault->parameter || VG_STREQ(fault->parameter, suppression->extra);
    return false;
}

struct suppression suppressions_for(const void *error) {
    const struct fault *fault = error;
    const struct kind *kind = kinds;
    while (!covers(kind, fault)) kind++;
    return (struct suppression){.kind = kind->name, .extra = fault->parameter ? fault->parameter : ""};
}
