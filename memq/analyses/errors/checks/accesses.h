// Checks the program's loads and stores, and moves undefined bits between memory and translated code.
#pragma once

#include "memq/analyses/errors/report/fault.h"
#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/accesses/windows.h"

// What translated code says of an access, in one argument.
union access_info {
    struct {
        uint32_t bb;
        uint8_t instruction;
        bool may_stray;  // It is no error if a load takes inaccessible bytes.
        uint16_t size;
    };
    uint64_t word;
};

// The undefined bits of the value that is being loaded or stored, and its origin.
enum { MAX_SHADOWED_ACCESS = 512 };
extern struct access_shadow {
    uint64_t origin;
    uint8_t bits[MAX_SHADOWED_ACCESS];
} access_shadow;

void accesses_check_init(void);

// A fault of `type` at an instruction.
struct fault accesses_fault(enum fault_type type, union access_info info);

// Each reports the access if it is invalid. The first fills `access_shadow`, and returns whether any bit is
// undefined. The second stores from there, and the third makes all bits undefined or none.
uint64_t accesses_load(uint64_t address, union access_info info);
void accesses_store(uint64_t address, union access_info info, uint64_t sp, uint64_t is_undefined);
void accesses_store_whole(uint64_t address, union access_info info, uint64_t is_undefined, uint64_t origin);

// For accesses of one size whose values are defined.
struct access_handlers {
    uint64_t (*test)(uint64_t address, uint64_t size);  // whether a load is invalid or finds an undefined bit
    void (*define)(uint64_t address, union access_info info, uint64_t sp);  // for a store
    void *joined[DIRECTIONS];
};

const struct access_handlers *accesses_handlers(uint64_t size);

// One of those two, joined with the default mode's recording of an access site: it takes the window after the
// address. A test that returns true has recorded nothing. NULL if there is none for such an access.
void *accesses_joined_handler(const struct access_site *access_site);
