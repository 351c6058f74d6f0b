// Cuts a function into basic blocks, and finds the slots that its loops use.
#include "memq/analyses/loops/code/ssa.h"

enum { MAX_SLOTS = 512 };

struct visit {
    struct vertex *first, *last;
    uint32_t next_edge;
};

static struct visit visit_block(const struct cfg *cfg, struct vertex *first) {
    struct vertex *last = first;
    for (; last->edge_count == 1 && cfg_successor(cfg, last, 0)->entry_count == 1 &&
           cfg_successor(cfg, last, 0) == last + 1;
         last++)
        last->block = 1;
    last->block = 1;
    return (struct visit){first, last, 0};
}

static bool order_blocks(struct ssa *ssa, struct vertex *entry) {
    const struct cfg *cfg = ssa->cfg;
    for (size_t i = 0; i < cfg->edges.count; i++) cfg->vertices.items[cfg->edges.items[i]].entry_count++;
    entry->entry_count++;
    ARRAY(struct visit) path = {0};
    bool succeeded = ARRAY_PUSH(&path, visit_block(cfg, entry));
    while (succeeded && path.count) {
        struct visit *visit = &path.items[path.count - 1];
        if (visit->next_edge == visit->last->edge_count) {
            succeeded =
                ARRAY_PUSH(&ssa->blocks, (struct ssa_block){.first = visit->first, .last = visit->last});
            path.count--;
            continue;
        }
        struct vertex *next = cfg_successor(cfg, visit->last, visit->next_edge++);
        if (!next->block) succeeded = ARRAY_PUSH(&path, visit_block(cfg, next));
    }
    free(path.items);
    // A block with no code comes before the entry, which may be the head of a loop.
    if (!succeeded || !ARRAY_PUSH(&ssa->blocks, (struct ssa_block){0})) return false;
    for (struct ssa_block *low = ssa->blocks.items, *high = low + ssa->blocks.count - 1; low < high;) {
        struct ssa_block swapped = *low;
        *low++ = *high;
        *high-- = swapped;
    }
    return true;
}

static void add_predecessor(struct ssa *ssa, uint32_t from, const struct vertex *to, int64_t stack_offset) {
    struct ssa_block *block = &ssa->blocks.items[to->block - 1];
    if (!block->predecessor_count) block->stack_offset = stack_offset;
    ssa->predecessors.items[block->first_predecessor + block->predecessor_count++] = from;
}

bool ssa_find_blocks(struct ssa *ssa, struct vertex *entry) {
    if (!order_blocks(ssa, entry)) return false;
    uint32_t total = 0;
    for (uint32_t i = 1; i < ssa->blocks.count; i++) {
        struct ssa_block *block = &ssa->blocks.items[i];
        for (struct vertex *vertex = block->first; vertex <= block->last; vertex++) vertex->block = i + 1;
        block->first_predecessor = total;
        total += block->first->entry_count;
    }
    if (!ARRAY_EXTEND(&ssa->predecessors, total)) return false;
    add_predecessor(ssa, 0, entry, calling_convention.entry_stack_offset);
    for (uint32_t i = 1; i < ssa->blocks.count; i++) {
        const struct ssa_block *block = &ssa->blocks.items[i];
        int64_t offset = block->stack_offset;
        for (struct vertex *vertex = block->first; vertex <= block->last; vertex++) {
            const struct instruction *insn = &vertex->insn;
            vertex->stack_offset = offset;
            offset += insn->stack_change;
            ssa->has_frame_pointer |= insn->opcode == OP_COPY && insn->inputs[0] == linkage.stack_pointer &&
                                      insn->writes == REG_BIT(linkage.frame_pointer) &&
                                      offset == linkage.frame_pointer_offset;
        }
        for (uint32_t edge = 0; edge < block->last->edge_count; edge++)
            add_predecessor(ssa, i, cfg_successor(ssa->cfg, block->last, edge), offset);
    }
    return true;
}

// False unless the instruction's memory operand is at a fixed place.
static bool place_of(const struct ssa *ssa, const struct vertex *vertex, struct slot *slot) {
    const struct memory_operand *memory = &vertex->insn.memory;
    if (!vertex->block || memory->index != INPUT_NONE || memory->is_thread_local) return false;
    if (!memory->is_read && !memory->is_written && vertex->insn.opcode != OP_ADDRESS) return false;
    *slot = (struct slot){memory->displacement, memory->size, .is_in_frame = memory->base != INPUT_NONE,
                          .is_exposed = memory->base == INPUT_NONE};
    if (memory->base == linkage.stack_pointer) slot->address += vertex->stack_offset;
    if (memory->base == linkage.frame_pointer) slot->address += linkage.frame_pointer_offset;
    return memory->base == INPUT_NONE || memory->base == linkage.stack_pointer ||
           (memory->base == linkage.frame_pointer && ssa->has_frame_pointer);
}

static struct slot *slot_at(const struct ssa *ssa, int64_t address) {
    struct slot *slot = ARRAY_FLOOR(&ssa->slots, address);
    return slot && slot->address == address ? slot : NULL;
}

bool ssa_find_slots(struct ssa *ssa) {
    struct vertex *first = ssa->cfg->vertices.items, *end = first + ssa->cfg->instruction_count;
    struct slot slot;
    for (struct vertex *vertex = first; vertex < end; vertex++) {
        vertex->is_scalar = vertex->insn.opcode != OP_ADDRESS && place_of(ssa, vertex, &slot);
        vertex->does_work |= vertex->insn.memory.is_written && !vertex->is_scalar;
        if (!vertex->is_scalar) continue;
        if (vertex_loop(vertex) && !ARRAY_PUSH(&ssa->slots, slot)) return false;
    }
    ARRAY_SORT(&ssa->slots, compare_addresses);
    struct slot *slots = ssa->slots.items;
    size_t count = 0;
    for (size_t i = 0; i < ssa->slots.count && count < MAX_SLOTS; i++) {
        if (!count || slots[count - 1].address != slots[i].address) slots[count++] = slots[i];
        if (slots[i].size > slots[count - 1].size) slots[count - 1].size = slots[i].size;
    }
    ssa->slots.count = count;
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count && (uint64_t)(slots[j].address - slots[i].address) < slots[i].size;
             j++)
            slots[i].overlaps = slots[j].overlaps = true;
    for (const struct vertex *vertex = first; vertex < end; vertex++) {
        const struct instruction *insn = &vertex->insn;
        struct slot *taken = NULL;
        if (insn->opcode == OP_ADDRESS && place_of(ssa, vertex, &slot)) taken = slot_at(ssa, slot.address);
        if (insn->opcode == OP_COPY && insn->inputs[0] == linkage.stack_pointer)
            taken = slot_at(ssa, vertex->stack_offset);
        if (taken) taken->is_exposed = true;
    }
    return true;
}

uint16_t ssa_slot_of(const struct ssa *ssa, const struct vertex *vertex) {
    struct slot place;
    const struct slot *slot =
        vertex->is_scalar && place_of(ssa, vertex, &place) ? slot_at(ssa, place.address) : NULL;
    return slot && !slot->overlaps ? REG_COUNT + (slot - ssa->slots.items) : 0;
}
