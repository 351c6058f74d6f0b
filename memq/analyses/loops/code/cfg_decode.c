// Decodes a function into vertices by a linear sweep, which assumes that there is no data among the code.
#include "memq/analyses/loops/code/cfg.h"

#include "memq/recording/arena/basics.h"
#include "memq/tables/leaks/program_memory.h"

enum { MAX_RANGE_BYTES = 4 << 20, BUFFER_BYTES = 512, MAX_CALLEE_INSTRUCTIONS = 500, CACHED_CALLEES = 4096 };

// Reads instructions one after another, through a buffer on the program's memory.
struct sweep {
    uint64_t address, end;
    uint64_t buffer_start, buffer_end;
    uint8_t buffer[BUFFER_BYTES];
};

// False at the end, and where memory cannot be read.
static bool sweep_next(struct sweep *sweep, struct instruction *insn) {
    uint64_t address = sweep->address;
    if (address + MAX_INSTRUCTION_LENGTH > sweep->buffer_end && sweep->buffer_end < sweep->end) {
        uint64_t size = min_u64(sweep->end - address, BUFFER_BYTES);
        sweep->buffer_start = address;
        sweep->buffer_end = address + program_memory_read(address, sweep->buffer, size);
    }
    if (address >= sweep->buffer_end) return false;
    instruction_decode(sweep->buffer + (address - sweep->buffer_start), sweep->buffer_end - address, address,
                       insn);
    sweep->address += insn->length;
    return true;
}

// What an indirect jump or call reaches through the GOT.
static enum binary_import import_of(const struct cfg *cfg, const struct instruction *insn) {
    return binary_import_at(cfg->binary, instruction_fixed_address(insn) - cfg->bias);
}

// What follows a call that never returns is unrelated code, and an edge to it could close a false cycle. A
// function may return if it has a return instruction, jumps elsewhere or runs off its end.
static bool code_may_return(const struct cfg *cfg, uint64_t target) {
    const struct binary_range *range = binary_range_at(cfg->binary, target - cfg->bias);
    if (!range) return true;
    struct sweep sweep = {.address = target, .end = range->end + cfg->bias};
    bool runs_on = true;
    for (struct instruction insn; sweep_next(&sweep, &insn);) {
        bool leaves = insn.is_jump && (insn.target < target || insn.target >= sweep.end);
        if (leaves) return range->kind != BINARY_RANGE_STUB || import_of(cfg, &insn) != IMPORT_FATAL;
        if (insn.opcode == OP_RETURN) return true;
        if (!insn.is_padding) runs_on = insn.falls_through && insn.opcode != OP_CALL;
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

static struct callee *callee_at(const struct cfg *cfg, uint64_t target) {
    static struct callee cache[CACHED_CALLEES];
    struct callee *callee = &cache[hash_mix(0, target) % CACHED_CALLEES];
    if (callee->binary != cfg->binary || callee->address != target)
        *callee = (struct callee){cfg->binary, target, .may_return = code_may_return(cfg, target)};
    return callee;
}

static bool may_return(const struct cfg *cfg, const struct instruction *call) {
    return call->target ? callee_at(cfg, call->target)->may_return : import_of(cfg, call) != IMPORT_FATAL;
}

#define ANY_EFFECT ((struct effect){.reads = UINT64_MAX, .writes = calling_convention.results})

static struct effect effect_of_import(const struct cfg *cfg, const struct instruction *insn) {
    const uint8_t *integers = calling_convention.integer_arguments,
                  *reals = calling_convention.floating_arguments;
    struct effect effect = ANY_EFFECT;
    switch (import_of(cfg, insn)) {
    case IMPORT_FATAL: return (struct effect){0};
    case IMPORT_UNARY: effect.reads = REG_BIT(reals[0]); break;
    case IMPORT_BINARY: effect.reads = REG_BIT(reals[0]) | REG_BIT(reals[1]); break;
    case IMPORT_COPYING:
        effect.reads = REG_BIT(integers[0]) | REG_BIT(integers[1]) | REG_BIT(integers[2]);
        effect.returns_argument = true;
        break;
    default: break;
    }
    return effect;
}

// The registers that the code may take, and those for results that it may change: GCC keeps values in the
// others across a call. `budget` is how many more instructions may be read.
static struct effect effect_of_code(const struct cfg *cfg, uint64_t target, int *budget) {
    const struct binary_range *range = binary_range_at(cfg->binary, target - cfg->bias);
    if (!range) return ANY_EFFECT;
    struct sweep sweep = {.address = target, .end = range->end + cfg->bias};
    struct effect effect = {0};
    uint64_t set = 0;  // registers that every path sets, as that happens before any jump
    bool has_jumped = false;
    for (struct instruction insn; effect.reads != ~set && sweep_next(&sweep, &insn);) {
        if (range->kind == BINARY_RANGE_STUB && insn.is_jump) return effect_of_import(cfg, &insn);
        struct effect step = {.reads = insn.reads | REG_BIT(insn.memory.base) | REG_BIT(insn.memory.index),
                              .writes = insn.writes};
        bool leaves = insn.is_jump && (!insn.target || insn.target < target || insn.target >= sweep.end);
        if (--*budget < 0)
            step = ANY_EFFECT;
        else if (insn.opcode == OP_CALL || leaves)
            step = insn.target ? effect_of_code(cfg, insn.target, budget) : effect_of_import(cfg, &insn);
        effect.reads |= step.reads & ~set;
        effect.writes |= step.writes & calling_convention.results;
        has_jumped |= insn.is_jump;
        if (!has_jumped) set |= insn.writes & ~effect.reads;
    }
    return effect;
}

static struct effect effect_of_call(const struct cfg *cfg, const struct instruction *call) {
    if (!call->target) return effect_of_import(cfg, call);
    struct callee *callee = callee_at(cfg, call->target);
    int budget = MAX_CALLEE_INSTRUCTIONS;
    if (!callee->has_effect) callee->effect = effect_of_code(cfg, call->target, &budget);
    callee->has_effect = true;
    return callee->effect;
}

void cfg_describe_calls(struct cfg *cfg) {
    for (struct vertex *call = cfg->vertices.items; call < cfg->vertices.items + cfg->instruction_count;
         call++) {
        if (call->insn.opcode != OP_CALL) continue;
        struct effect effect = vertex_loop(call) ? effect_of_call(cfg, &call->insn) : ANY_EFFECT;
        call->arguments = effect.reads;
        call->returns_argument = effect.returns_argument;
        call->insn.writes = effect.writes;
    }
}

static bool stores_off_stack(const struct instruction *insn) {
    return insn->has_implicit_store ||
           (insn->memory.is_written && insn->memory.base != linkage.stack_pointer &&
            insn->memory.base != linkage.frame_pointer);
}

static bool decode_range(struct cfg *cfg, const struct binary_range *range) {
    if (range->end - range->start > MAX_RANGE_BYTES) return false;
    struct sweep sweep = {.address = range->start + cfg->bias, .end = range->end + cfg->bias};
    for (struct instruction insn; sweep_next(&sweep, &insn);) {
        if (sweep.address == sweep.end || (insn.opcode == OP_CALL && !may_return(cfg, &insn)))
            insn.falls_through = false;
        if (!ARRAY_PUSH(&cfg->vertices, (struct vertex){.insn = insn, .does_work = stores_off_stack(&insn)}))
            return false;
    }
    return sweep.address == sweep.end;
}

bool cfg_decode(struct cfg *cfg) {
    ARRAY(const struct binary_range *) decoded = {0};
    const struct binary_range *range = binary_range_at(cfg->binary, cfg->entry - cfg->bias);
    bool succeeded = range && ARRAY_PUSH(&decoded, range) && decode_range(cfg, range);
    for (size_t i = 0; succeeded && i < cfg->vertices.count; i++) {
        const struct vertex *vertex = &cfg->vertices.items[i];
        range = vertex->insn.is_jump ? cfg_part_at(cfg, vertex->insn.target) : NULL;
        for (size_t j = 0; range && j < decoded.count; j++)
            if (decoded.items[j] == range) range = NULL;
        if (range) succeeded = ARRAY_PUSH(&decoded, range) && decode_range(cfg, range);
    }
    free(decoded.items);
    ARRAY_SORT(&cfg->vertices, compare_addresses);
    cfg->instruction_count = cfg->vertices.count;
    return succeeded;
}
