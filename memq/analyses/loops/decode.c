// Turns a function's bytes into vertices. Compilers put no data among amd64 code, so one sweep finds it all.
#include "memq/analyses/loops/graph.h"

#include "memq/recording/arena/basics.h"
#include "memq/tables/program_memory.h"

enum { MAX_RANGE_BYTES = 4 << 20, WINDOW_BYTES = 512, MAX_CALLEE_INSTRUCTIONS = 500, CACHED_CALLEES = 4096 };

// Reads instructions one after another, through a window on the program's memory.
struct sweep {
    uint64_t address, end;
    uint64_t window_start, window_end;
    uint8_t window[WINDOW_BYTES];
};

// False at the end, and where memory cannot be read.
static bool sweep_next(struct sweep *sweep, struct instruction *insn) {
    uint64_t address = sweep->address;
    if (address + MAX_INSTRUCTION_LENGTH > sweep->window_end && sweep->window_end < sweep->end) {
        uint64_t size = min_u64(sweep->end - address, WINDOW_BYTES);
        sweep->window_start = address;
        sweep->window_end = address + program_memory_read(address, sweep->window, size);
    }
    if (address >= sweep->window_end) return false;
    instruction_decode(sweep->window + (address - sweep->window_start), sweep->window_end - address, address,
                       insn);
    sweep->address += insn->length;
    return true;
}

// What an indirect jump or call reaches through the GOT.
static enum binary_import import_of(const struct graph *graph, const struct instruction *insn) {
    return binary_import_at(graph->binary, instruction_fixed_address(insn) - graph->bias);
}

// What follows a call that never returns is unrelated code, and an edge to it could close a false cycle. A
// function may return if it has a `ret`, jumps elsewhere or runs off its end.
static bool code_may_return(const struct graph *graph, uint64_t target) {
    const struct binary_range *range = binary_range_at(graph->binary, target - graph->bias);
    if (!range) return true;
    struct sweep sweep = {.address = target, .end = range->end + graph->bias};
    bool runs_on = true;
    for (struct instruction insn; sweep_next(&sweep, &insn);) {
        bool leaves = insn.is_jump && (insn.target < target || insn.target >= sweep.end);
        if (leaves) return range->kind != BINARY_RANGE_STUB || import_of(graph, &insn) != IMPORT_FATAL;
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

static struct callee *callee_at(const struct graph *graph, uint64_t target) {
    static struct callee cache[CACHED_CALLEES];
    struct callee *callee = &cache[hash_mix(0, target) % CACHED_CALLEES];
    if (callee->binary != graph->binary || callee->address != target)
        *callee = (struct callee){graph->binary, target, .may_return = code_may_return(graph, target)};
    return callee;
}

static bool may_return(const struct graph *graph, const struct instruction *call) {
    return call->target ? callee_at(graph, call->target)->may_return : import_of(graph, call) != IMPORT_FATAL;
}

#define ANY_EFFECT ((struct effect){.reads = UINT64_MAX, .writes = calling_convention.results})

static struct effect effect_of_import(const struct graph *graph, const struct instruction *insn) {
    const uint8_t *integers = calling_convention.integer_arguments,
                  *reals = calling_convention.floating_arguments;
    struct effect effect = ANY_EFFECT;
    switch (import_of(graph, insn)) {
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
static struct effect effect_of_code(const struct graph *graph, uint64_t target, int *budget) {
    const struct binary_range *range = binary_range_at(graph->binary, target - graph->bias);
    if (!range) return ANY_EFFECT;
    struct sweep sweep = {.address = target, .end = range->end + graph->bias};
    struct effect effect = {0};
    uint64_t set = 0;  // on every path, as it comes before any jump
    bool has_jumped = false;
    for (struct instruction insn; effect.reads != ~set && sweep_next(&sweep, &insn);) {
        if (range->kind == BINARY_RANGE_STUB && insn.is_jump) return effect_of_import(graph, &insn);
        struct effect step = {.reads = insn.reads | REG_BIT(insn.memory.base) | REG_BIT(insn.memory.index),
                              .writes = insn.writes};
        bool leaves = insn.is_jump && (!insn.target || insn.target < target || insn.target >= sweep.end);
        if (--*budget < 0)
            step = ANY_EFFECT;
        else if (insn.opcode == OP_CALL || leaves)
            step = insn.target ? effect_of_code(graph, insn.target, budget) : effect_of_import(graph, &insn);
        effect.reads |= step.reads & ~set;
        effect.writes |= step.writes & calling_convention.results;
        has_jumped |= insn.is_jump;
        if (!has_jumped) set |= insn.writes & ~effect.reads;
    }
    return effect;
}

static struct effect effect_of_call(const struct graph *graph, const struct instruction *call) {
    if (!call->target) return effect_of_import(graph, call);
    struct callee *callee = callee_at(graph, call->target);
    int budget = MAX_CALLEE_INSTRUCTIONS;
    if (!callee->has_effect) callee->effect = effect_of_code(graph, call->target, &budget);
    callee->has_effect = true;
    return callee->effect;
}

void graph_describe_calls(struct graph *graph) {
    for (struct vertex *call = graph->vertices.items; call < graph->vertices.items + graph->instruction_count;
         call++) {
        if (call->insn.opcode != OP_CALL) continue;
        struct effect effect = vertex_loop(call) ? effect_of_call(graph, &call->insn) : ANY_EFFECT;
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

static bool decode_range(struct graph *graph, const struct binary_range *range) {
    if (range->end - range->start > MAX_RANGE_BYTES) return false;
    struct sweep sweep = {.address = range->start + graph->bias, .end = range->end + graph->bias};
    for (struct instruction insn; sweep_next(&sweep, &insn);) {
        if (sweep.address == sweep.end || (insn.opcode == OP_CALL && !may_return(graph, &insn)))
            insn.falls_through = false;
        if (!ARRAY_PUSH(&graph->vertices,
                        (struct vertex){.insn = insn, .does_work = stores_off_stack(&insn)}))
            return false;
    }
    return sweep.address == sweep.end;
}

bool graph_decode(struct graph *graph) {
    ARRAY(const struct binary_range *) decoded = {0};
    const struct binary_range *range = binary_range_at(graph->binary, graph->entry - graph->bias);
    bool succeeded = range && ARRAY_PUSH(&decoded, range) && decode_range(graph, range);
    for (size_t i = 0; succeeded && i < graph->vertices.count; i++) {
        const struct vertex *vertex = &graph->vertices.items[i];
        range = vertex->insn.is_jump ? graph_part_at(graph, vertex->insn.target) : NULL;
        for (size_t j = 0; range && j < decoded.count; j++)
            if (decoded.items[j] == range) range = NULL;
        if (range) succeeded = ARRAY_PUSH(&decoded, range) && decode_range(graph, range);
    }
    free(decoded.items);
    ARRAY_SORT(&graph->vertices, compare_addresses);
    graph->instruction_count = graph->vertices.count;
    return succeeded;
}
