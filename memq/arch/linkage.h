// What a processor's ABI fixes about linked code and its frames, as far as a reader of ELF and DWARF needs
// it. Each processor's folder implements this. It reads no file, and decodes no instruction in full.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct linkage {
    unsigned function_alignment;            // where compilers put the entries of functions
    unsigned stack_pointer, frame_pointer;  // DWARF's numbers for them
    unsigned general_registers;             // DWARF numbers them from 0
    int frame_pointer_offset;               // where it points, from the canonical frame address
};

extern const struct linkage linkage;

// Whether a dynamic relocation of this type puts its symbol's address into a GOT entry.
bool linkage_fills_got_entry(uint32_t relocation_type);

// How many of the first bytes of `code` could belong to the padding between two functions.
size_t linkage_padding_size(const uint8_t *code, size_t size);

// A call or a tail jump whose target is fixed.
struct linkage_call {
    uint64_t address;
    uint32_t size;
    uint64_t target;  // or the GOT entry that holds it
    bool is_through_got;
};

// Finds the first such call at or after `*offset` in `code`, which is loaded at `address`, and advances
// `*offset` for the next search. It goes by opcodes alone, so it may also find bytes that only look like one.
bool linkage_next_call(const uint8_t *code, size_t size, uint64_t address, size_t *offset,
                       struct linkage_call *call);

// The same for jumps alone, the short and the conditional ones too.
bool linkage_next_jump(const uint8_t *code, size_t size, uint64_t address, size_t *offset,
                       struct linkage_call *jump);
