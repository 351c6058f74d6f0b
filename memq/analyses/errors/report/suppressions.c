#include "memq/analyses/errors/report/suppressions.h"

#include "memq/analyses/errors/report/fault.h"

static const HChar *const kinds[FAULT_TYPES] = {
    [FAULT_JUMP] = "Jump",
    [FAULT_KERNEL_READ] = "Param",
    [FAULT_KERNEL_WRITE] = "Param",
    [FAULT_FREE] = "Free",
    [FAULT_MISMATCH] = "Free",
    [FAULT_POOL] = "Mempool",
    [FAULT_OVERLAP] = "Overlap",
    [FAULT_FISHY_SIZE] = "FishyValue",
    [FAULT_CHECKED_INACCESSIBLE] = "User",
    [FAULT_CHECKED_UNDEFINED] = "User",
    [FAULT_BRANCH] = "Cond",
    [FAULT_ADDRESS] = "Value8",
    [FAULT_KERNEL_ARGUMENT] = "Param",
    [FAULT_KERNEL_BUFFER] = "Param",
};

// Memcheck has string functions of its own, which make other accesses than libc's. It has no name for an
// access of an odd size.
static bool has_named_size(const struct fault *fault) {
    return !fault->names && fault->size <= 32 && __builtin_popcountll(fault->size) == 1;
}

struct suppression suppressions_for(const void *error) {
    static const HChar *const by_log2_size[] = {"Addr1", "Addr2", "Addr4", "Addr8", "Addr16", "Addr32"};
    const struct fault *fault = error;
    return (struct suppression){
        .kind = fault_is_access(fault) ? by_log2_size[has_named_size(fault) ? floor_log2(fault->size) : 0]
                                       : kinds[fault->type],
        .extra = fault->parameter && fault->type != FAULT_OVERLAP ? fault->parameter : ""};
}

bool suppressions_match(const void *error, const struct suppression *suppression) {
    const struct fault *fault = error;
    if (fault_is_access(fault) && !has_named_size(fault))
        return VG_(string_match)("Addr*", suppression->kind);
    if (fault->type == FAULT_BRANCH && VG_STREQ(suppression->kind, "Value0")) return true;  // its older name
    struct suppression own = suppressions_for(fault);
    return VG_STREQ(own.kind, suppression->kind) && VG_STREQ(own.extra, suppression->extra);
}
