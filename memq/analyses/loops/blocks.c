// Cuts a function into basic blocks, and finds the slots that its loops use.
#include "memq/analyses/loops/values.h"

enum { MAX_SLOTS = 512 };

struct visit {
    struct vertex *first, *last;
    uint32_t next_edge;
};

static struct visit visit_block(const struct graph *graph, struct vertex *first) {
    struct vertex *last = first;
    for (; last->edge_count == 1 && graph_successor(graph, last, 0)->entry_count == 1 &&
           graph_successor(graph, last, 0) == last + 1;
         last++)
        last->block = 1;
    last->block = 1;
    return (struct visit){first, last, 0};
}

static bool order_blocks(struct values *values, struct vertex *entry) {
    const struct graph *graph = values->graph;
    for (size_t i = 0; i < graph->edges.count; i++)
        graph->vertices.items[graph->edges.items[i]].entry_count++;
    entry->entry_count++;
    ARRAY(struct visit) path = {0};
    bool succeeded = ARRAY_PUSH(&path, visit_block(graph, entry));
    while (succeeded && path.count) {
        struct visit *visit = &path.items[path.count - 1];
        if (visit->next_edge == visit->last->edge_count) {
            succeeded =
                ARRAY_PUSH(&values->blocks, (struct basic_block){.first = visit->first, .last = visit->last});
            path.count--;
            continue;
        }
        struct vertex *next = graph_successor(graph, visit->last, visit->next_edge++);
        if (!next->block) succeeded = ARRAY_PUSH(&path, visit_block(graph, next));
    }
    free(path.items);
    // A block with no code comes before the entry, which may be the head of a loop.
    if (!succeeded || !ARRAY_PUSH(&values->blocks, (struct basic_block){0})) return false;
    for (struct basic_block *low = values->blocks.items, *high = low + values->blocks.count - 1;
         low < high;) {
        struct basic_block swapped = *low;
        *low++ = *high;
        *high-- = swapped;
    }
    return true;
}

static void add_predecessor(struct values *values, uint32_t from, const struct vertex *to,
                            int64_t stack_offset) {
    struct basic_block *block = &values->blocks.items[to->block - 1];
    if (!block->predecessor_count) block->stack_offset = stack_offset;
    values->predecessors.items[block->first_predecessor + block->predecessor_count++] = from;
}

bool values_find_blocks(struct values *values, struct vertex *entry) {
    if (!order_blocks(values, entry)) return false;
    uint32_t total = 0;
    for (uint32_t i = 1; i < values->blocks.count; i++) {
        struct basic_block *block = &values->blocks.items[i];
        for (struct vertex *vertex = block->first; vertex <= block->last; vertex++) vertex->block = i + 1;
        block->first_predecessor = total;
        total += block->first->entry_count;
    }
    if (!ARRAY_EXTEND(&values->predecessors, total)) return false;
    add_predecessor(values, 0, entry, calling_convention.entry_stack_offset);
    for (uint32_t i = 1; i < values->blocks.count; i++) {
        const struct basic_block *block = &values->blocks.items[i];
        int64_t offset = block->stack_offset;
        for (struct vertex *vertex = block->first; vertex <= block->last; vertex++) {
            const struct instruction *insn = &vertex->insn;
            vertex->stack_offset = offset;
            offset += insn->stack_change;
            values->has_frame_pointer |=
                insn->opcode == OP_COPY && insn->inputs[0] == linkage.stack_pointer &&
                insn->writes == REG_BIT(linkage.frame_pointer) && offset == linkage.frame_pointer_offset;
        }
        for (uint32_t edge = 0; edge < block->last->edge_count; edge++)
            add_predecessor(values, i, graph_successor(values->graph, block->last, edge), offset);
    }
    return true;
}

// False unless the instruction's memory operand is at a fixed place.
static bool place_of(const struct values *values, const struct vertex *vertex, struct slot *slot) {
    const struct memory_operand *memory = &vertex->insn.memory;
    if (!vertex->block || memory->index != INPUT_NONE || memory->is_thread_local) return false;
    if (!memory->is_read && !memory->is_written && vertex->insn.opcode != OP_ADDRESS) return false;
    *slot = (struct slot){memory->displacement, memory->size, .is_in_frame = memory->base != INPUT_NONE,
                          .is_exposed = memory->base == INPUT_NONE};
    if (memory->base == linkage.stack_pointer) slot->address += vertex->stack_offset;
    if (memory->base == linkage.frame_pointer) slot->address += linkage.frame_pointer_offset;
    return memory->base == INPUT_NONE || memory->base == linkage.stack_pointer ||
           (memory->base == linkage.frame_pointer && values->has_frame_pointer);
}

static struct slot *slot_at(const struct values *values, int64_t address) {
    struct slot *slot = ARRAY_FLOOR(&values->slots, address);
    return slot && slot->address == address ? slot : NULL;
}

bool values_find_slots(struct values *values) {
    struct vertex *first = values->graph->vertices.items, *end = first + values->graph->instruction_count;
    struct slot slot;
    for (struct vertex *vertex = first; vertex < end; vertex++) {
        vertex->is_scalar = vertex->insn.opcode != OP_ADDRESS && place_of(values, vertex, &slot);
        vertex->does_work |= vertex->insn.memory.is_written && !vertex->is_scalar;
        if (!vertex->is_scalar) continue;
        if (vertex_loop(vertex) && !ARRAY_PUSH(&values->slots, slot)) return false;
    }
    ARRAY_SORT(&values->slots, compare_addresses);
    struct slot *slots = values->slots.items;
    size_t count = 0;
    for (size_t i = 0; i < values->slots.count && count < MAX_SLOTS; i++) {
        if (!count || slots[count - 1].address != slots[i].address) slots[count++] = slots[i];
        if (slots[i].size > slots[count - 1].size) slots[count - 1].size = slots[i].size;
    }
    values->slots.count = count;
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count && (uint64_t)(slots[j].address - slots[i].address) < slots[i].size;
             j++)
            slots[i].overlaps = slots[j].overlaps = true;
    for (const struct vertex *vertex = first; vertex < end; vertex++) {
        const struct instruction *insn = &vertex->insn;
        struct slot *taken = NULL;
        if (insn->opcode == OP_ADDRESS && place_of(values, vertex, &slot))
            taken = slot_at(values, slot.address);
        if (insn->opcode == OP_COPY && insn->inputs[0] == linkage.stack_pointer)
            taken = slot_at(values, vertex->stack_offset);
        if (taken) taken->is_exposed = true;
    }
    return true;
}

uint16_t values_slot_of(const struct values *values, const struct vertex *vertex) {
    struct slot place;
    const struct slot *slot =
        vertex->is_scalar && place_of(values, vertex, &place) ? slot_at(values, place.address) : NULL;
    return slot && !slot->overlaps ? REG_COUNT + (slot - values->slots.items) : 0;
}
