// Builds the values block by block. The head of a loop gets a phi for every home, and those that merge only
// one value are dropped afterwards.
#include "memq/analyses/loops/code/ssa.h"

enum { MAX_STATE_ENTRIES = 1 << 24, MAX_VALUES = 1 << 22 };

struct builder {
    struct ssa *ssa;
    uint32_t home_count;
    uint32_t *states;  // for each block, the value in each home at its end
    uint32_t *state;   // of the current block
    struct vertex *vertex;
    bool has_failed;
};

static uint32_t add(struct builder *builder, struct value value, const uint32_t *operands, uint32_t count) {
    struct ssa *ssa = builder->ssa;
    value.vertex = builder->vertex;
    value.first_operand = ssa->operands.count;
    value.operand_count = count;
    builder->has_failed = builder->has_failed || ssa->values.count == MAX_VALUES ||
                          !ARRAY_EXTEND(&ssa->operands, value.first_operand + count) ||
                          !ARRAY_PUSH(&ssa->values, value);
    if (builder->has_failed) return 0;
    if (operands && count)
        memcpy(&ssa->operands.items[value.first_operand], operands, count * sizeof *operands);
    return ssa->values.count - 1;
}

static uint32_t constant(struct builder *builder, int64_t number) {
    return add(builder, (struct value){.opcode = OP_CONSTANT, .constant = number}, NULL, 0);
}

static uint32_t binary(struct builder *builder, uint8_t opcode, uint32_t left, uint32_t right) {
    return add(builder, (struct value){.opcode = opcode, .liveness = LIVE}, (uint32_t[]){left, right}, 2);
}

static uint32_t address_of(struct builder *builder, const struct memory_operand *memory) {
    uint32_t terms[3], count = 0;
    if (memory->base != INPUT_NONE) terms[count++] = builder->state[memory->base];
    if (memory->index != INPUT_NONE) terms[count++] = builder->state[memory->index];
    if (memory->index != INPUT_NONE && memory->scale > 1)
        terms[count - 1] = binary(builder, OP_MULTIPLY, terms[count - 1], constant(builder, memory->scale));
    if (memory->displacement || !count) terms[count++] = constant(builder, memory->displacement);
    return count == 1 ? terms[0]
                      : add(builder, (struct value){.opcode = OP_ADD, .liveness = LIVE}, terms, count);
}

// Adds the registers that may hold arguments. They are used in order, so the first that an earlier call
// clobbered ends the list.
static uint32_t add_arguments(const struct builder *builder, const uint8_t *registers, uint32_t *operands) {
    uint32_t count = 0;
    for (const uint8_t *home = registers; *home != INPUT_NONE; home++) {
        if (!(builder->vertex->arguments & REG_BIT(*home))) continue;
        const struct value *value = value_at(builder->ssa, builder->state[*home]);
        if (value->opcode == OP_KEPT || (value->opcode == OP_RESULT && home > registers)) break;
        operands[count++] = builder->state[*home];
    }
    return count;
}

static void add_call(struct builder *builder, const struct instruction *insn) {
    uint32_t operands[REG_COUNT],
        count = add_arguments(builder, calling_convention.integer_arguments, operands);
    count += add_arguments(builder, calling_convention.floating_arguments, operands + count);
    add(builder, (struct value){.opcode = OP_CALL, .liveness = PASSED}, operands, count);
    for (unsigned home = 0; home < REG_COUNT; home++) {
        uint32_t *kept = &builder->state[home];
        if (home == calling_convention.integer_result && builder->vertex->returns_argument)
            *kept = builder->state[calling_convention.integer_arguments[0]];
        else if (insn->writes & REG_BIT(home))
            *kept = add(builder, (struct value){.opcode = OP_RESULT}, NULL, 0);
        else if (calling_convention.caller_saved & REG_BIT(home) &&
                 value_at(builder->ssa, *kept)->opcode != OP_KEPT)
            *kept = add(builder, (struct value){.opcode = OP_KEPT}, (uint32_t[]){*kept}, 1);
    }
}

static uint32_t compute(struct builder *builder, const struct instruction *insn, uint32_t loaded) {
    struct value value = {.opcode = insn->opcode, .liveness = LIVE, .is_floating = insn->is_floating};
    uint32_t operands[REG_COUNT + 1], count = 0;
    if (insn->opcode == OP_CALL || insn->opcode == OP_RETURN) value.opcode = OP_UNKNOWN;
    if (value.opcode == OP_OTHER || value.opcode == OP_UNKNOWN) {
        value.constant = (uint64_t)insn->immediate << 16 | insn->mnemonic;
        for (uint64_t reads = insn->reads; reads; reads &= reads - 1)
            operands[count++] = builder->state[__builtin_ctzll(reads)];
        if (loaded) operands[count++] = loaded;
        return add(builder, value, operands, count);
    }
    for (; count < COUNT_OF(insn->inputs) && insn->inputs[count] != INPUT_NONE; count++) {
        uint8_t input = insn->inputs[count];
        operands[count] = input == INPUT_MEMORY      ? loaded
                          : input == INPUT_IMMEDIATE ? constant(builder, insn->immediate)
                                                     : builder->state[input];
    }
    if (!count) value.opcode = OP_UNKNOWN;
    return add(builder, value, operands, count);
}

static void add_instruction(struct builder *builder) {
    const struct instruction *insn = &builder->vertex->insn;
    const struct memory_operand *memory = &insn->memory;
    if (builder->vertex->insn.is_padding || !builder->vertex->insn.length) return;
    uint16_t slot = ssa_slot_of(builder->ssa, builder->vertex);
    bool has_address = !slot && (memory->is_read || memory->is_written || insn->opcode == OP_ADDRESS);
    uint32_t address = has_address ? address_of(builder, memory) : 0, loaded = 0, *state = builder->state;
    struct value access = {.opcode = slot ? OP_COPY : OP_LOAD, .home = slot, .liveness = LIVE};
    if (memory->is_read) loaded = add(builder, access, slot ? &state[slot] : &address, 1);
    uint32_t result = insn->opcode == OP_ADDRESS
                          ? add(builder, (struct value){.opcode = OP_COPY, .liveness = LIVE}, &address, 1)
                          : compute(builder, insn, loaded);
    if (memory->is_written && slot) state[slot] = add(builder, access, &result, 1);
    if (memory->is_written && !slot) binary(builder, OP_STORE, result, address);
    if (insn->opcode == OP_CALL) {
        add_call(builder, insn);
        return;
    }
    if (insn->opcode == OP_RETURN)
        add(builder, (struct value){.opcode = OP_RETURN, .liveness = PASSED},
            (uint32_t[]){state[calling_convention.integer_result], state[calling_convention.floating_result]},
            2);
    // A side effect of arithmetic, such as the flags, is live only if something reads it.
    bool has_several = memory->is_written || __builtin_popcountll(insn->writes) > 1;
    for (uint64_t writes = insn->writes; writes; writes &= writes - 1) {
        unsigned home = __builtin_ctzll(writes);
        bool is_side_effect = has_several && (home == REG_FLAGS || insn->opcode == OP_OTHER);
        state[home] = is_side_effect ? add(builder, (struct value){.constant = home}, &result, 1) : result;
    }
}

static uint32_t *state_of(const struct builder *builder, const struct ssa_block *block) {
    return &builder->states[(block - builder->ssa->blocks.items) * builder->home_count];
}

// The value in a home on the way from one block to the next. A loop that runs until its counter equals a
// limit leaves the limit there, and compilers go on to use it as such.
static uint32_t incoming(const struct builder *builder, const struct ssa_block *block, uint32_t index,
                         uint32_t home) {
    const struct ssa_block *from = block_predecessor(builder->ssa, block, index);
    uint32_t value = state_of(builder, from)[home];
    return value == from->counter && block->first == from->exit ? from->limit : value;
}

static void find_limit(const struct builder *builder, struct ssa_block *block) {
    const struct ssa *ssa = builder->ssa;
    const struct vertex *last = block->last, *header = vertex_loop(last);
    const struct value *compare = value_at(ssa, builder->state[REG_FLAGS]);
    if (!header || !last->insn.equality || last->edge_count != 2 || compare->opcode != OP_COMPARE ||
        compare->operand_count != 2 || compare->is_floating)
        return;
    const struct vertex *exit = cfg_successor(ssa->cfg, last, last->insn.equality > 0);
    for (uint32_t side = 0; side < 2 && !vertex_is_within(exit, header); side++) {
        uint32_t counter = value_operand(ssa, compare, side), limit = value_operand(ssa, compare, !side);
        if (value_at(ssa, counter)->opcode != OP_ADD && value_at(ssa, counter)->opcode != OP_SUBTRACT)
            continue;
        if (!vertex_is_within(value_at(ssa, counter)->vertex, header)) continue;
        block->exit = exit;
        block->counter = counter;
        block->limit = limit;
    }
}

static void add_block(struct builder *builder, struct ssa_block *block) {
    const struct ssa *ssa = builder->ssa;
    builder->state = state_of(builder, block);
    builder->vertex = block->first;
    block->first_value = ssa->values.count;
    for (uint32_t home = 0; home < builder->home_count; home++)
        builder->state[home] = incoming(builder, block, 0, home);
    for (uint32_t home = 0; block->predecessor_count > 1 && home < builder->home_count; home++) {
        bool differs = block_predecessor(ssa, block, block->predecessor_count - 1) >= block;
        for (uint32_t i = 1; i < block->predecessor_count && !differs; i++)
            differs = incoming(builder, block, i, home) != builder->state[home];
        if (differs)
            builder->state[home] =
                add(builder, (struct value){.opcode = OP_PHI, .home = home}, NULL, block->predecessor_count);
    }
    for (; builder->vertex <= block->last; builder->vertex++) add_instruction(builder);
    block->end_value = ssa->values.count;
    if (!builder->has_failed) find_limit(builder, block);
}

static uint32_t resolve(const struct ssa *ssa, uint32_t id) {
    while (value_at(ssa, id)->same_as) id = value_at(ssa, id)->same_as;
    return id;
}

static uint32_t only_operand(const struct ssa *ssa, uint32_t id) {
    const struct value *phi = value_at(ssa, id);
    uint32_t only = 0;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        uint32_t operand = resolve(ssa, value_operand(ssa, phi, i));
        if (operand != id && only && operand != only) return 0;
        if (operand != id) only = operand;
    }
    return only;
}

static void finish_phis(const struct builder *builder) {
    struct ssa *ssa = builder->ssa;
    struct value *values = ssa->values.items;
    for (const struct value *phi = values; phi < values + ssa->values.count; phi++)
        for (uint32_t i = 0; phi->opcode == OP_PHI && i < phi->operand_count; i++)
            ssa->operands.items[phi->first_operand + i] =
                incoming(builder, block_of(ssa, phi->vertex), i, phi->home);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t id = 1; id < ssa->values.count; id++)
            if (values[id].opcode == OP_PHI && !values[id].same_as &&
                (values[id].same_as = only_operand(ssa, id)))
                has_changed = true;
    }
    for (size_t i = 0; i < ssa->operands.count; i++)
        ssa->operands.items[i] = resolve(ssa, ssa->operands.items[i]);
}

static void find_liveness(struct ssa *ssa) {
    struct value *values = ssa->values.items;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const struct value *user = values + ssa->values.count - 1; user > values; user--) {
            if (user->opcode == OP_KEPT && user->liveness != LIVE) continue;
            for (uint32_t i = 0; user->liveness && i < user->operand_count; i++) {
                struct value *used = &values[value_operand(ssa, user, i)];
                enum liveness liveness =
                    user->liveness == PASSED && value_is_loop_phi(used) ? DOUBTFUL : user->liveness;
                if (used->liveness >= liveness) continue;
                used->liveness = liveness;
                has_changed |= used > user;
            }
        }
    }
}

static bool has_effect(const struct value *user) {
    return user->liveness >= (user->opcode == OP_KEPT ? LIVE : PASSED);
}

static bool find_users(struct ssa *ssa) {
    struct value *values = ssa->values.items, *end = values + ssa->values.count;
    if (!(ssa->users = calloc(ssa->operands.count + 1, sizeof *ssa->users))) return false;
    for (const struct value *user = values; user < end; user++)
        for (uint32_t i = 0; has_effect(user) && i < user->operand_count; i++)
            values[value_operand(ssa, user, i)].first_user++;
    uint32_t total = 0;
    for (struct value *value = values; value < end; value++) value->first_user = total += value->first_user;
    for (const struct value *user = values; user < end; user++) {
        for (uint32_t i = 0; has_effect(user) && i < user->operand_count; i++) {
            struct value *used = &values[value_operand(ssa, user, i)];
            ssa->users[--used->first_user] = user - values;
            used->user_count++;
        }
    }
    return true;
}

bool ssa_build(struct ssa *ssa) {
    static struct vertex before_entry;
    struct builder builder = {ssa, REG_COUNT + ssa->slots.count, .vertex = &before_entry};
    size_t entries = ssa->blocks.count * builder.home_count;
    if (entries > MAX_STATE_ENTRIES || !(builder.states = calloc(entries, sizeof *builder.states)))
        return false;
    add(&builder, (struct value){.opcode = OP_UNKNOWN}, NULL, 0);
    for (uint32_t home = 0; home < builder.home_count; home++)
        builder.states[home] = add(&builder, (struct value){.opcode = OP_UNKNOWN}, NULL, 0);
    for (size_t i = 1; i < ssa->blocks.count && !builder.has_failed; i++)
        add_block(&builder, &ssa->blocks.items[i]);
    if (!builder.has_failed) finish_phis(&builder);
    free(builder.states);
    if (builder.has_failed) return false;
    find_liveness(ssa);
    return find_users(ssa);
}

void ssa_free(struct ssa *ssa) {
    free(ssa->blocks.items);
    free(ssa->predecessors.items);
    free(ssa->slots.items);
    free(ssa->values.items);
    free(ssa->operands.items);
    free(ssa->users);
}
