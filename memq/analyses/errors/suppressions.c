#include "memq/analyses/errors/suppressions.h"

#include "memq/analyses/errors/report.h"

enum target { NOTHING, BAD_ACCESS, UNWRITTEN, PARAMETER, BAD_FREE };

static const struct kind {
    const HChar *name;
    enum target target;
    unsigned size;  // of a bad access
    bool has_extra_line;
} kinds[] = {
    {"Addr1", BAD_ACCESS, .size = 1},
    {"Addr2", BAD_ACCESS, .size = 2},
    {"Addr4", BAD_ACCESS, .size = 4},
    {"Addr8", BAD_ACCESS, .size = 8},
    {"Addr16", BAD_ACCESS, .size = 16},
    {"Addr32", BAD_ACCESS, .size = 32},
    {"Cond", .target = UNWRITTEN},
    {"Value*", .target = UNWRITTEN},
    {"Param", PARAMETER, .has_extra_line = true},
    {"Free", .target = BAD_FREE},
    {"Leak", .has_extra_line = true},
    {"FishyValue", .has_extra_line = true},
    {"*", .target = NOTHING},  // Each version of Memcheck adds some.
};

static const struct kind *kind_of(const Supp *suppression) { return &kinds[VG_(get_supp_kind)(suppression)]; }

Bool suppressions_recognise(const HChar *name, Supp *suppression) {
    SuppKind index = 0;
    while (!VG_(string_match)(kinds[index].name, name)) index++;
    VG_(set_supp_kind)(suppression, index);
    return True;
}

Bool suppressions_read_extra(Int fd, HChar **line, SizeT *capacity, Int *line_number, Supp *suppression) {
    if (!kind_of(suppression)->has_extra_line) return True;
    if (VG_(get_line)(fd, line, capacity, line_number)) return kind_of(suppression)->target != PARAMETER;
    VG_(set_supp_string)(suppression, VG_(strdup)("memq.suppressions", *line));
    return True;
}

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

Bool suppressions_match(const Error *error, const Supp *suppression) {
    const struct fault *fault = VG_(get_error_extra)(error);
    return covers(kind_of(suppression), fault) &&
           (!fault->parameter || VG_STREQ(fault->parameter, VG_(get_supp_string)(suppression)));
}

const HChar *suppressions_kind_for(const Error *error) {
    const struct kind *kind = kinds;
    while (!covers(kind, VG_(get_error_extra)(error))) kind++;
    return kind->name;
}

SizeT suppressions_extra_for(const Error *error, HChar *text, Int size) {
    const struct fault *fault = VG_(get_error_extra)(error);
    return VG_(snprintf)(text, size, "%s", fault->parameter ? fault->parameter : "");
}
