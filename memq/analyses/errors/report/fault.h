// A fault is one occurrence of an error, in the running thread.
#pragma once

#include "memq/analyses/errors/state.h"

// These are as fine as Memcheck's messages. Several may share a kind of row.
enum fault_type {
    FAULT_READ,
    FAULT_WRITE,
    FAULT_JUMP,
    FAULT_KERNEL_READ,  // of bytes that are inaccessible
    FAULT_KERNEL_WRITE,
    FAULT_FREE,
    FAULT_MISMATCH,
    FAULT_POOL,  // A request names a pool that does not exist.
    FAULT_OVERLAP,
    FAULT_FISHY_SIZE,
    FAULT_CHECKED_INACCESSIBLE,  // by a client request
    // The rest are uses of undefined values.
    FAULT_CHECKED_UNDEFINED,
    FAULT_BRANCH,
    FAULT_ADDRESS,
    FAULT_KERNEL_ARGUMENT,
    FAULT_KERNEL_BUFFER,
    FAULT_TYPES,
};

struct fault {
    enum fault_type type;
    uint32_t location;
    uint64_t address;  // the first bad byte, if it concerns memory
    uint64_t size;     // 0 for a free
    uint64_t origin;   // of an undefined value
    uint64_t source;   // of an overlapping copy, whose destination is `address`
    // As "write(buf)" or "malloc(size)"; for an overlap, the function. Or NULL.
    const char *parameter;
    // In a string function, addresses whose symbols are its public names, ending with 0; or NULL.
    const uint64_t *names;
};

static inline bool fault_has_address(const struct fault *fault) {
    return fault->type != FAULT_BRANCH && fault->type != FAULT_ADDRESS &&
           fault->type != FAULT_KERNEL_ARGUMENT && fault->type != FAULT_FISHY_SIZE;
}

static inline bool fault_is_access(const struct fault *fault) { return fault->type <= FAULT_WRITE; }
