// Turns a function's bytes into vertices. Compilers put no data among amd64 code, so one sweep finds it all.
#include "memq/analyses/loops/graph.h"

#include <Zydis/Zydis.h>

#include "memq/profile/basics.h"
#include "memq/tables/program_memory.h"

enum { MAX_RANGE_BYTES = 4 << 20, WINDOW_BYTES = 512 };

static uint16_t register_bit(ZydisRegister name) {
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? 1 << (whole - ZYDIS_REGISTER_RAX) : 0;
}

static void note_memory(struct vertex *vertex, const ZydisDecodedOperand *operand) {
    ZydisRegister base = operand->mem.base;
    vertex->bases |= register_bit(base);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        vertex->stores |= base != ZYDIS_REGISTER_RSP && base != ZYDIS_REGISTER_RBP;
    if (base == ZYDIS_REGISTER_RIP)
        *(operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? &vertex->reference : &vertex->slot) =
            vertex->address + vertex->length + operand->mem.disp.value;
    else if (base == ZYDIS_REGISTER_NONE && operand->mem.scale == sizeof(uint64_t))
        vertex->reference = operand->mem.disp.value;
}

static bool ends_path(const ZydisDecodedInstruction *instruction) {
    return instruction->meta.category == ZYDIS_CATEGORY_RET || instruction->mnemonic == ZYDIS_MNEMONIC_JMP ||
           instruction->mnemonic == ZYDIS_MNEMONIC_UD2 || instruction->mnemonic == ZYDIS_MNEMONIC_HLT ||
           instruction->mnemonic == ZYDIS_MNEMONIC_INT3;
}

static struct vertex describe(uint64_t address, const ZydisDecodedInstruction *instruction,
                              const ZydisDecodedOperand *operands) {
    struct vertex vertex = {
        .address = address,
        .length = instruction->length,
        .falls_through = !ends_path(instruction),
        .is_jump = instruction->meta.category == ZYDIS_CATEGORY_COND_BR ||
                   instruction->mnemonic == ZYDIS_MNEMONIC_JMP,
        .is_call = instruction->mnemonic == ZYDIS_MNEMONIC_CALL,
        .is_return = instruction->meta.category == ZYDIS_CATEGORY_RET,
        .is_padding =
            instruction->mnemonic == ZYDIS_MNEMONIC_NOP || instruction->mnemonic == ZYDIS_MNEMONIC_ENDBR64,
        .repeats =
            instruction->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE),
    };
    for (const ZydisDecodedOperand *operand = operands; operand < operands + instruction->operand_count;
         operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) note_memory(&vertex, operand);
        if (operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE) continue;
        if (operand->imm.is_relative) vertex.target = address + vertex.length + operand->imm.value.u;
        if (instruction->mnemonic == ZYDIS_MNEMONIC_CMP) vertex.limit = operand->imm.value.u + 1;
    }
    if (instruction->mnemonic == ZYDIS_MNEMONIC_LEA) vertex.results = register_bit(operands[0].reg.value);
    return vertex;
}

// Reads instructions one after another, through a window on the program's memory.
struct sweep {
    uint64_t address, end;
    uint64_t window_start, window_end;
    uint8_t window[WINDOW_BYTES];
};

// False at the end, and where memory cannot be read.
static bool sweep_next(struct sweep *sweep, struct vertex *vertex) {
    uint64_t address = sweep->address;
    if (address + ZYDIS_MAX_INSTRUCTION_LENGTH > sweep->window_end && sweep->window_end < sweep->end) {
        uint64_t size = min_u64(sweep->end - address, WINDOW_BYTES);
        sweep->window_start = address;
        sweep->window_end = address + program_memory_read(address, sweep->window, size);
    }
    if (address >= sweep->window_end) return false;
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZyanStatus status = ZydisDecoderDecodeFull(&decoder, sweep->window + (address - sweep->window_start),
                                               sweep->window_end - address, &instruction, operands);
    *vertex = ZYAN_SUCCESS(status) ? describe(address, &instruction, operands)
                                   : (struct vertex){.address = address, .length = 1};
    sweep->address += vertex->length;
    return true;
}

// What follows a call that never returns is unrelated code, and an edge to it could close a false cycle. A
// function may return if it has a `ret`, jumps elsewhere or runs off its end.
static bool may_return(const struct graph *graph, const struct vertex *call) {
    if (!call->target) return !binary_is_fatal_import(graph->binary, call->slot - graph->bias);
    const struct binary_range *range = binary_range_at(graph->binary, call->target - graph->bias);
    if (!range) return true;
    struct sweep sweep = {.address = call->target, .end = range->end + graph->bias};
    bool runs_on = true;
    for (struct vertex vertex; sweep_next(&sweep, &vertex);) {
        bool leaves = vertex.is_jump && (vertex.target < call->target || vertex.target >= sweep.end);
        if (leaves)
            return !binary_is_fatal_import(graph->binary, vertex.slot - graph->bias) ||
                   range->kind != BINARY_RANGE_STUB;
        if (vertex.is_return) return true;
        if (!vertex.is_padding) runs_on = vertex.falls_through && !vertex.is_call;
    }
    return runs_on || sweep.address < sweep.end;
}

static bool decode_range(struct graph *graph, const struct binary_range *range) {
    if (range->end - range->start > MAX_RANGE_BYTES) return false;
    struct sweep sweep = {.address = range->start + graph->bias, .end = range->end + graph->bias};
    for (struct vertex vertex; sweep_next(&sweep, &vertex);) {
        if (sweep.address == sweep.end || (vertex.is_call && !may_return(graph, &vertex)))
            vertex.falls_through = false;
        if (!ARRAY_PUSH(&graph->vertices, vertex)) return false;
    }
    return sweep.address == sweep.end;
}

bool graph_decode(struct graph *graph) {
    ARRAY(const struct binary_range *) decoded = {0};
    const struct binary_range *range = binary_range_at(graph->binary, graph->entry - graph->bias);
    bool succeeded = range && ARRAY_PUSH(&decoded, range) && decode_range(graph, range);
    for (size_t i = 0; succeeded && i < graph->vertices.count; i++) {
        const struct vertex *vertex = &graph->vertices.items[i];
        range = vertex->is_jump ? graph_part_at(graph, vertex->target) : NULL;
        for (size_t j = 0; range && j < decoded.count; j++)
            if (decoded.items[j] == range) range = NULL;
        if (range) succeeded = ARRAY_PUSH(&decoded, range) && decode_range(graph, range);
    }
    free(decoded.items);
    ARRAY_SORT(&graph->vertices, compare_addresses);
    graph->instruction_count = graph->vertices.count;
    return succeeded;
}
