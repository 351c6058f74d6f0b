// The control-flow graph of one function, with a vertex per instruction, and the loops in it.
#ifndef MEMQ_ANALYSES_LOOPS_GRAPH_H
#define MEMQ_ANALYSES_LOOPS_GRAPH_H

#include "memq/common/array.h"
#include "memq/symbols/binary.h"

struct vertex {
    uint64_t address;
    uint64_t target;     // of a direct jump or call
    uint64_t slot;       // that an indirect one goes through, if that is a constant address
    uint64_t reference;  // a constant address that it takes or indexes: maybe a jump table's
    uint32_t limit;      // one more than the constant that it compares with
    uint16_t bases;      // a bit for each register that it uses as a base address
    uint16_t results;    // and for the register that receives `reference`
    uint8_t length;
    bool falls_through, is_jump, is_call, is_return, is_padding;
    bool repeats;  // it has a `rep` prefix
    bool stores;   // to memory that is not addressed through the stack or frame pointer

    uint32_t first_edge, edge_count;

    // Found by graph_find_loops.
    struct vertex *header;  // of the innermost loop around it; for a header, around its own loop
    struct vertex *joins;   // where it meets the code that the entry reaches; itself, if it is such code
    bool is_header;
};

// The instructions come first, in order of address. Each jump table is one more vertex, between the jumps
// that use it and its targets, so that all the dispatches of a threaded interpreter close one loop.
struct graph {
    struct binary *binary;
    uint64_t bias, entry;
    ARRAY(struct vertex) vertices;
    size_t instruction_count;
    ARRAY(uint32_t) edges;
};

// Decodes the function, and the split-off parts that it jumps to, from the program's memory.
// False, here and below, on failure; the caller frees the arrays either way.
bool graph_decode(struct graph *graph);

// Adds the edges, and the vertices of jump tables.
bool graph_connect(struct graph *graph);

bool graph_find_loops(struct graph *graph, struct vertex *entry);

static inline struct vertex *graph_instruction_at(const struct graph *graph, uint64_t address) {
    struct vertex *floor =
        array_floor(graph->vertices.items, graph->instruction_count, sizeof *floor, address);
    return floor && floor->address == address ? floor : NULL;
}

static inline struct vertex *graph_successor(const struct graph *graph, const struct vertex *vertex,
                                             uint32_t index) {
    return &graph->vertices.items[graph->edges.items[vertex->first_edge + index]];
}

// The split-off part of a function that holds `address`, or NULL.
static inline const struct binary_range *graph_part_at(const struct graph *graph, uint64_t address) {
    const struct binary_range *range = binary_range_at(graph->binary, address - graph->bias);
    return range && range->kind == BINARY_RANGE_PART ? range : NULL;
}

#endif
