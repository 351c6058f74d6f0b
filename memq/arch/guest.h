// What the Valgrind tool must know of the processor. guest_state.h gives these too:
//
//   GUEST_STATE_SIZE                 of the registers as Valgrind keeps them; their first shadow follows
//   GUEST_REGISTERS                  the offset of the general ones, which lie in the order of REGISTER_NAMES
//   GUEST_SP, GUEST_IP and the like  the offsets of those with a role
//   GUEST_CONTROL                    the offset of six words in a row that hold no data, and so need no
//   shadow JUMP_IF(test, target)            the body of a naked function with one argument in a register: it
//   goes on
//                                    to `target` if `test` holds for that argument, and else returns
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "guest_state.h"
#include "memq/arch/system_call.h"

// The offset of the register with a call's integer argument, of which there are six at least.
int guest_argument_offset(unsigned index);

// The registers that hold data, and so can hold undefined bits, in at most 64 parts. Returns the number of
// the part at `offset`, or -1.
int guest_data_part_at(int offset);

// The bytes of the guest state that such a part takes, which are none past the last.
struct guest_part {
    int offset, size;
};
struct guest_part guest_data_part(int number);

// For the pure helpers of VEX whose results can be defined though their arguments are not: which bits of the
// result are undefined, from the arguments and their undefined bits. Ends with a NULL name.
extern const struct helper_rule {
    const char *name;
    uint64_t (*undefined_bits)(const uint64_t *values, const uint64_t *bits);
} arch_helper_rules[];

// Of the old system calls that not every processor has: those that never wait, and vfork.
bool arch_syscall_is_quick(unsigned number);
bool arch_syscall_is_vfork(unsigned number);

// How the accesses that VEX gives an instruction differ from the machine's.
struct quirk {
    enum {
        QUIRK_NONE,
        QUIRK_INVENTED,      // the machine makes none
        QUIRK_TWO_READS,     // of separate operands, however near they lie
        QUIRK_GATHER,        // an element that is not selected is loaded from the stack instead
        QUIRK_WRITE_ONLY,    // VEX reads what a mask leaves alone, to write it back
        QUIRK_BYTE_OF_WORD,  // VEX accesses only the byte that holds a bit
    } kind;
    uint8_t size;  // of the operand, if VEX has it wrong; else 0
};

struct quirk arch_quirk_at(uint64_t address);
