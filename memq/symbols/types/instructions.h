// Decodes a binary's machine code, for what its DWARF leaves unsaid.
#ifndef MEMQ_SYMBOLS_TYPES_INSTRUCTIONS_H
#define MEMQ_SYMBOLS_TYPES_INSTRUCTIONS_H

#include <Zydis/Zydis.h>

#include "memq/symbols/types/data_private.h"

enum { NO_REGISTER = DWARF_REGISTERS };

struct instruction {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];  // those that it only implies come last
};

bool instruction_decode(const struct binary *binary, uint64_t address, struct instruction *instruction);

// DWARF's number for the general register that holds `name`, or NO_REGISTER.
unsigned register_number(ZydisRegister name);

#endif
