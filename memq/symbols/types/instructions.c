#include "memq/symbols/types/instructions.h"

#include "memq/symbols/types/data_private.h"

bool instruction_decode(const struct binary *binary, uint64_t address, struct instruction *instruction) {
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    size_t size = binary_read(binary, address, bytes, sizeof bytes);
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return size && ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &instruction->decoded,
                                                       instruction->operands));
}

unsigned register_number(ZydisRegister name) {
    static const uint8_t numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    name = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15 ? numbers[name - ZYDIS_REGISTER_RAX]
                                                                    : NO_REGISTER;
}
