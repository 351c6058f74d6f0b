// The control-flow graph of one function, with a vertex per instruction, and the loops in it.
#pragma once

#include "memq/arch/instruction.h"
#include "memq/common/array.h"
#include "memq/symbols/binary.h"

struct vertex {
    struct instruction insn;  // of length 0 for a jump table
    bool does_work;         // It stores outside the frame or updates an accumulator, as no loop's test does.
    uint64_t arguments;     // the registers that a call may take
    bool returns_argument;  // The call returns its first argument, as memcpy does.

    uint32_t first_edge, edge_count;

    // Found by cfg_find_loops.
    struct vertex *header;  // of the innermost loop around it; for a header, around its own loop
    struct vertex *joins;   // where a landing pad rejoins the normal code; for normal code, itself
    bool is_header;

    // Found by carried_values_find.
    bool is_scalar;           // its memory operand is at a fixed place in the frame, or at a constant address
    uint8_t reduction;        // the operator, if it loads or stores an accumulator in memory
    uint8_t may_be_returned;  // a set of enum result: where the function may return that accumulator
    bool is_read_after;       // That accumulator is also read from a register after its loop.
    bool aborts_loop;         // A loop comes here only to throw, abort or exit.
    uint8_t ending;           // This and the next five describe the loop of a header.
    const struct vertex *counted_exit, *only_exit;
    const struct vertex *store, *store_before;  // see struct static_loop
    uint32_t last_block;
    uint32_t block;  // from 1; 0 where the entry does not reach
    uint32_t entry_count;
    int64_t stack_offset;
};

// The instructions come first, in order of address. Each jump table is one more vertex, between the jumps
// that use it and its targets, so that all the dispatches of a threaded interpreter close one loop.
struct cfg {
    struct binary *binary;
    uint64_t bias, entry;
    ARRAY(struct vertex) vertices;
    size_t instruction_count;
    ARRAY(uint32_t) edges;
};

// Decodes the function, and the split-off parts that it jumps to, from the program's memory.
// False, here and below, on failure; the caller frees the arrays either way.
bool cfg_decode(struct cfg *cfg);

// Adds the edges, and the vertices of jump tables.
bool cfg_connect(struct cfg *cfg);

bool cfg_find_loops(struct cfg *cfg, struct vertex *entry);

// Says which registers each call takes and sets, once the loops are known.
void cfg_describe_calls(struct cfg *cfg);

static inline struct vertex *cfg_instruction_at(const struct cfg *cfg, uint64_t address) {
    struct vertex *floor = array_floor(cfg->vertices.items, cfg->instruction_count, sizeof *floor, address);
    return floor && floor->insn.address == address ? floor : NULL;
}

static inline struct vertex *cfg_successor(const struct cfg *cfg, const struct vertex *vertex,
                                           uint32_t index) {
    return &cfg->vertices.items[cfg->edges.items[vertex->first_edge + index]];
}

// The header of the innermost loop that holds the vertex, or NULL.
static inline struct vertex *vertex_loop(const struct vertex *vertex) {
    return vertex->is_header ? (struct vertex *)vertex : vertex->header;
}

static inline bool vertex_is_within(const struct vertex *vertex, const struct vertex *header) {
    while (vertex && vertex != header) vertex = vertex->header;
    return vertex;
}

static inline bool cfg_can_leave(const struct cfg *cfg, const struct vertex *vertex,
                                 const struct vertex *header) {
    for (uint32_t i = 0; i < vertex->edge_count; i++)
        if (!vertex_is_within(cfg_successor(cfg, vertex, i), header)) return true;
    return vertex->insn.is_jump && vertex->insn.falls_through && vertex->edge_count == 1;
}

// The split-off part of a function that holds `address`, or NULL.
static inline const struct binary_range *cfg_part_at(const struct cfg *cfg, uint64_t address) {
    const struct binary_range *range = binary_range_at(cfg->binary, address - cfg->bias);
    return range && range->kind == BINARY_RANGE_PART ? range : NULL;
}
