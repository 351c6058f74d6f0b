// Finds which ops are needed, and gives each result one place for its whole life: a register if one is free,
// or else a slot in the spill area that follows the guest state and its two shadows.
//
// RAX, RCX, RDX, RSI, RDI, XMM0 and XMM1 are never given out. They are the scratch registers of emit.c.
#include "memq/arch/amd64/codegen/ops.h"
#include "memq/arch/guest.h"

#define KEPT_BY_CALLS (1U << RBX | 1U << R12 | 1U << R13 | 1U << R14 | 1U << R15)
#define LOST_IN_CALLS (1U << R8 | 1U << R9 | 1U << R10 | 1U << R11)
#define VECTORS (~0U << (XMM1 + 1))

enum { SPILL_AREA = 3 * GUEST_STATE_SIZE, SLOTS = LibVEX_N_SPILL_BYTES / VECTOR_SIZE };
enum { MAX_USES = MAX_INPUTS + 4, LONGEST_WAIT = 32 };

struct place save_slot(enum reg reg) {
    return at(RBP, SPILL_AREA + reg * VECTOR_SIZE);
}

// Returns how many values the op reads, other than constants.
static int uses_of(const struct ops *ops, const struct op *op, value uses[MAX_USES]) {
    value others[] = {op->address.base, op->address.index, op->condition.left, op->condition.right};
    int count = 0;
    for (int i = 0; i < MAX_INPUTS; i++)
        if (ops->at[op->inputs[i]].kind != OP_CONSTANT) uses[count++] = op->inputs[i];
    for (int i = 0; i < 4; i++)
        if (others[i] >= FIRST_OP && ops->at[others[i]].kind != OP_CONSTANT) uses[count++] = others[i];
    return count;
}

static bool is_same_address(const struct ops *ops, struct address a, struct address b) {
    const struct op *first = &ops->at[a.base], *second = &ops->at[b.base];
    bool is_same_constant =
        first->kind == OP_CONSTANT && second->kind == OP_CONSTANT && first->constant == second->constant;
    return (a.base == b.base || is_same_constant) && !a.index && !b.index && a.offset == b.offset;
}

// A load, an addition and a store in a row are one instruction, if nothing later needs their values.
static void fuse_increment(const struct ops *ops, value index, struct op *store) {
    const struct op *sum = &ops->at[store->inputs[0]], *load = &ops->at[sum->address.base];
    if (store->size != 8 || sum->kind != OP_ADDRESS || sum->address.index || sum->last_use) return;
    if (load->kind != OP_LOAD || load->size != 8 || load->last_use) return;
    if (!is_same_address(ops, load->address, store->address)) return;
    for (const struct op *op = load + 1; op < &ops->at[index]; op++)
        if (op != sum && op->kind != OP_CONSTANT) return;
    *store = (struct op){.kind = OP_ADD_TO, .address = store->address, .constant = sum->address.offset};
}

static void find_uses(struct ops *ops) {
    for (value index = ops->count; index-- > FIRST_OP;) {
        struct op *op = &ops->at[index];
        if (is_dead(op)) continue;
        if (op->kind == OP_STORE) fuse_increment(ops, index, op);
        value uses[MAX_USES];
        for (int i = uses_of(ops, op, uses); i-- > 0;)
            if (!ops->at[uses[i]].use_count++) ops->at[uses[i]].last_use = index;
    }
}

// Whether a register of the program, which is used once, can be read from the guest state only then.
static bool can_wait(const struct ops *ops, const struct op *load) {
    if (load->kind != OP_LOAD || load->address.base != GUEST_STATE || load->size < 8 || load->use_count > 1)
        return false;
    const struct op *use = &ops->at[load->last_use];
    if (use - load > LONGEST_WAIT) return false;
    for (const struct op *op = load + 1; op < use; op++) {
        int32_t distance = op->address.offset - load->address.offset;
        bool is_put = (op->kind == OP_STORE || op->kind == OP_ADD_TO) && op->address.base == GUEST_STATE;
        int32_t size = op->kind == OP_ADD_TO ? 8 : op->size;
        if (op->kind == OP_CALL || (is_put && distance > -size && distance < load->size)) return false;
    }
    return true;
}

struct allocator {
    uint32_t free;  // registers
    unsigned next_slot;
    value next_call;
};

static uint32_t register_bit(const struct op *op) { return op->place.is_memory ? 0 : 1U << op->place.base; }

// Only the first input's register may be taken over, since emit.c sets the result to that before it reads the
// others.
static struct place place_for(struct ops *ops, struct allocator *allocator, value index) {
    const struct op *op = &ops->at[index], *first = &ops->at[op->inputs[0]];
    if (can_wait(ops, op)) return at(RBP, op->address.offset);
    while (allocator->next_call <= index ||
           (allocator->next_call < ops->count && !is_call(&ops->at[allocator->next_call])))
        allocator->next_call++;
    uint32_t inherited = first->last_use == index ? register_bit(first) : 0,
             free = allocator->free | inherited;
    uint32_t possible = free & (is_vector(op) ? VECTORS : KEPT_BY_CALLS | LOST_IN_CALLS);
    uint32_t best =
        possible & (op->last_use > allocator->next_call ? KEPT_BY_CALLS : LOST_IN_CALLS | inherited);
    if (best) possible = best;
    if (possible) return in(__builtin_ctz(possible & inherited ? inherited : possible));
    if (allocator->next_slot == SLOTS) ops->is_refused = true;
    return save_slot(allocator->next_slot++);
}

void ops_allocate(struct ops *ops) {
    find_uses(ops);
    struct allocator allocator = {.free = KEPT_BY_CALLS | LOST_IN_CALLS | VECTORS, .next_slot = NO_REGISTER};
    for (value index = FIRST_OP; index < ops->count; index++) {
        struct op *op = &ops->at[index];
        if (is_dead(op)) continue;
        if (op->last_use) op->place = place_for(ops, &allocator, index);
        value uses[MAX_USES];
        for (int i = uses_of(ops, op, uses); i-- > 0;)
            if (ops->at[uses[i]].last_use == index) allocator.free |= register_bit(&ops->at[uses[i]]);
        op->live_registers = ~allocator.free & (LOST_IN_CALLS | VECTORS);
        if (op->last_use) allocator.free &= ~register_bit(op);
    }
}
