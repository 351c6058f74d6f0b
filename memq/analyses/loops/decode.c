// Turns a function's bytes into vertices. Compilers put no data among amd64 code, so one sweep finds it all.
#include "memq/analyses/loops/graph.h"
#include "memq/recording/arena/basics.h"

#include <Zydis/Zydis.h>

#include "memq/tables/program_memory.h"

enum { MAX_RANGE_BYTES = 4 << 20, WINDOW_BYTES = 512, MAX_CALLEE_INSTRUCTIONS = 500, CACHED_CALLEES = 4096 };

static uint16_t register_bit(ZydisRegister name) {
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? 1 << (whole - ZYDIS_REGISTER_RAX) : 0;
}

static void note_memory(struct vertex *vertex, const ZydisDecodedOperand *operand) {
    ZydisRegister base = operand->mem.base;
    vertex->bases |= register_bit(base);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        vertex->does_work |= base != ZYDIS_REGISTER_RSP && base != ZYDIS_REGISTER_RBP;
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
    bool wants_operations;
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
    if (ZYAN_SUCCESS(status) && sweep->wants_operations)
        vertex->operation = operation_of(&instruction, operands, sweep->address);
    return true;
}

static enum binary_import import_at(const struct graph *graph, uint64_t slot) {
    return binary_import_at(graph->binary, slot - graph->bias);
}

// What follows a call that never returns is unrelated code, and an edge to it could close a false cycle. A
// function may return if it has a `ret`, jumps elsewhere or runs off its end.
static bool code_may_return(const struct graph *graph, uint64_t target) {
    const struct binary_range *range = binary_range_at(graph->binary, target - graph->bias);
    if (!range) return true;
    struct sweep sweep = {.address = target, .end = range->end + graph->bias};
    bool runs_on = true;
    for (struct vertex vertex; sweep_next(&sweep, &vertex);) {
        bool leaves = vertex.is_jump && (vertex.target < target || vertex.target >= sweep.end);
        if (leaves) return range->kind != BINARY_RANGE_STUB || import_at(graph, vertex.slot) != IMPORT_FATAL;
        if (vertex.is_return) return true;
        if (!vertex.is_padding) runs_on = vertex.falls_through && !vertex.is_call;
    }
    return runs_on || sweep.address < sweep.end;
}

// What has been found out about recent callees. Requests come one at a time.
struct callee {
    const struct binary *binary;
    uint64_t address;
    bool may_return, has_effect;
    struct effect {
        uint64_t reads, writes;
        bool returns_argument;
    } effect;
};

static struct callee *callee_at(const struct graph *graph, uint64_t target) {
    static struct callee cache[CACHED_CALLEES];
    struct callee *callee = &cache[hash_mix(0, target) % CACHED_CALLEES];
    if (callee->binary != graph->binary || callee->address != target)
        *callee = (struct callee){graph->binary, target, .may_return = code_may_return(graph, target)};
    return callee;
}

static bool may_return(const struct graph *graph, const struct vertex *call) {
    return call->target ? callee_at(graph, call->target)->may_return
                        : import_at(graph, call->slot) != IMPORT_FATAL;
}

#define ANY_EFFECT ((struct effect){.reads = UINT64_MAX, .writes = RESULT_REGISTERS})

static struct effect effect_of_import(const struct graph *graph, uint64_t slot) {
    switch (import_at(graph, slot)) {
    case IMPORT_FATAL: return (struct effect){0};
    case IMPORT_UNARY: return (struct effect){.reads = REG_BIT(REG_XMM0), .writes = RESULT_REGISTERS};
    case IMPORT_BINARY:
        return (struct effect){.reads = REG_BIT(REG_XMM0) | REG_BIT(REG_XMM1), .writes = RESULT_REGISTERS};
    case IMPORT_COPYING:
        return (struct effect){REG_BIT(REG_RDI) | REG_BIT(REG_RSI) | REG_BIT(REG_RDX), RESULT_REGISTERS,
                               true};
    default: return ANY_EFFECT;
    }
}

// The registers that the code may take, and those for results that it may change: GCC keeps values in the
// others across a call. `budget` is how many more instructions may be read.
static struct effect effect_of_code(const struct graph *graph, uint64_t target, int *budget) {
    const struct binary_range *range = binary_range_at(graph->binary, target - graph->bias);
    if (!range) return ANY_EFFECT;
    struct sweep sweep = {.address = target, .end = range->end + graph->bias, .wants_operations = true};
    struct effect effect = {0};
    uint64_t set = 0;  // on every path, as it comes before any jump
    bool has_jumped = false;
    for (struct vertex vertex; effect.reads != ~set && sweep_next(&sweep, &vertex);) {
        if (range->kind == BINARY_RANGE_STUB && vertex.is_jump) return effect_of_import(graph, vertex.slot);
        struct effect step = {.reads = vertex.operation.reads | vertex.bases |
                                       REG_BIT(vertex.operation.memory.index),
                              .writes = vertex.operation.writes};
        bool leaves =
            vertex.is_jump && (!vertex.target || vertex.target < target || vertex.target >= sweep.end);
        if (--*budget < 0)
            step = ANY_EFFECT;
        else if (vertex.is_call || leaves)
            step = vertex.target ? effect_of_code(graph, vertex.target, budget)
                                 : effect_of_import(graph, vertex.slot);
        effect.reads |= step.reads & ~set;
        effect.writes |= step.writes & RESULT_REGISTERS;
        has_jumped |= vertex.is_jump;
        if (!has_jumped) set |= vertex.operation.writes & ~effect.reads;
    }
    return effect;
}

static struct effect effect_of_call(const struct graph *graph, const struct vertex *call) {
    if (!call->target) return effect_of_import(graph, call->slot);
    struct callee *callee = callee_at(graph, call->target);
    int budget = MAX_CALLEE_INSTRUCTIONS;
    if (!callee->has_effect) callee->effect = effect_of_code(graph, call->target, &budget);
    callee->has_effect = true;
    return callee->effect;
}

void graph_describe_calls(struct graph *graph) {
    for (struct vertex *call = graph->vertices.items; call < graph->vertices.items + graph->instruction_count;
         call++) {
        if (!call->is_call) continue;
        struct effect effect = vertex_loop(call) ? effect_of_call(graph, call) : ANY_EFFECT;
        call->arguments = effect.reads;
        call->returns_argument = effect.returns_argument;
        call->operation.writes = effect.writes;
    }
}

static bool decode_range(struct graph *graph, const struct binary_range *range) {
    if (range->end - range->start > MAX_RANGE_BYTES) return false;
    struct sweep sweep = {
        .address = range->start + graph->bias, .end = range->end + graph->bias, .wants_operations = true};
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
