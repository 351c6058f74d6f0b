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
// undefined. The second stores from there, and the third one origin for all bits or for none.
uint64_t accesses_load(uint64_t address, union access_info info);
void accesses_store(uint64_t address, union access_info info, uint64_t sp, uint64_t is_undefined);
void accesses_store_whole(uint64_t address, union access_info info, uint64_t is_undefined, uint64_t origin);
void accesses_store_defined(uint64_t address, union access_info info, uint64_t sp);

// For fast translations: whether a load would be anything but valid and wholly defined.
uint64_t accesses_is_unusual(uint64_t address, uint64_t size);

// The same test, or accesses_store_defined, joined with the default mode's recording of an access site. The
// test records nothing if it returns true. NULL if there is none for such an access.
void *accesses_joined_handler(const struct access_site *access_site);
