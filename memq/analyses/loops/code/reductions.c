#include "memq/analyses/loops/code/reductions.h"

static bool is_member(const struct chain *chain, uint32_t id) { return chain->marks[id] == chain->mark; }

static const struct value *start_of(const struct chain *chain) {
    return value_at(chain->ssa, chain->members[0]);
}

static bool is_in_memory(const struct chain *chain) { return start_of(chain)->opcode == OP_LOAD; }

static bool is_in_loop(const struct chain *chain, const struct vertex *vertex) {
    return !chain->loop || vertex_is_within(vertex, chain->loop);
}

static bool combine(struct chain *chain, uint8_t opcode) {
    if (opcode == OP_SUBTRACT || opcode == OP_MULTIPLY_ADD) opcode = OP_ADD;
    if (!chain->reduction) chain->reduction = opcode;
    return chain->reduction == opcode;
}

// A register's accumulator may be copied to one place in memory, as the compiler does for `*sum += x`.
static bool is_own_store(const struct chain *chain, const struct value *store) {
    uint32_t address = value_operand(chain->ssa, store, 1);
    if (!is_in_memory(chain)) return !chain->varies[address];
    return chain->fingerprints[address] == chain->fingerprints[value_operand(chain->ssa, start_of(chain), 0)];
}

static enum chain_kind gather(struct chain *chain) {
    const struct ssa *ssa = chain->ssa;
    enum chain_kind kind = CHAIN_ACCUMULATES;
    bool may_be_argument = false;
    for (uint32_t next = 0; next < chain->count; next++) {
        const struct value *member = value_at(ssa, chain->members[next]);
        for (uint32_t i = 0; i < member->user_count; i++) {
            uint32_t id = ssa->users[member->first_user + i];
            const struct value *user = value_at(ssa, id);
            chain->comes_round |= id == chain->members[0];
            if (is_member(chain, id) || !is_in_loop(chain, user->vertex)) continue;
            if (user->opcode == OP_RETURN) {
                chain->may_be_returned |= is_member(chain, value_operand(ssa, user, 0)) * RESULT_INTEGER |
                                          is_member(chain, value_operand(ssa, user, 1)) * RESULT_FLOATING;
            } else if (user->opcode == OP_CALL) {
                may_be_argument |= !vertex_loop(start_of(chain)->vertex) ||
                                   vertex_is_within(user->vertex, vertex_loop(start_of(chain)->vertex));
            } else if (user->opcode == OP_OTHER && user->vertex->insn.is_packed && !user->is_floating) {
                kind = CHAIN_UNKNOWN;
            } else if (user->opcode == OP_OTHER || user->opcode == OP_UNKNOWN || user->opcode == OP_LOAD) {
                return CHAIN_IS_READ;
            } else {
                if (chain->count == MAX_CHAIN) return CHAIN_UNKNOWN;
                chain->marks[chain->members[chain->count++] = id] = chain->mark;
            }
        }
    }
    if (may_be_argument) return chain->comes_round ? CHAIN_UNKNOWN : CHAIN_IS_READ;
    return kind;
}

// The comparison of the accumulator with `candidate` that sets `flags`, as the sign that makes "greater" mean
// that the candidate is greater. 0 if there is none.
static int order_of(const struct chain *chain, uint32_t flags, uint32_t candidate) {
    const struct value *compare = value_at(chain->ssa, flags);
    if (compare->opcode != OP_COMPARE || compare->operand_count != 2 || !is_member(chain, flags)) return 0;
    uint32_t left = value_operand(chain->ssa, compare, 0), right = value_operand(chain->ssa, compare, 1);
    if (chain->fingerprints[is_member(chain, left) ? right : left] != chain->fingerprints[candidate])
        return 0;
    return is_member(chain, right) - is_member(chain, left);
}

static bool combine_by_order(struct chain *chain, int order) {
    return order && combine(chain, order > 0 ? OP_MAX : OP_MIN);
}

// Whether control reaches `to` from `from` just when a branch has found `candidate` a new least or greatest.
static bool is_new_extreme(struct chain *chain, const struct ssa_block *from, const struct ssa_block *to,
                           uint32_t candidate) {
    const struct ssa *ssa = chain->ssa;
    while (from->last && from->last->edge_count == 1 && from->predecessor_count == 1)
        from = block_predecessor(ssa, to = from, 0);
    if (!from->last || from->last->insn.opcode != OP_BRANCH) return false;
    int sense = from->last->insn.sense * (to->first == from->last + 1 ? -1 : 1);
    const struct value *branch = value_at(ssa, from->end_value - 1);
    return branch->opcode == OP_BRANCH &&
           combine_by_order(chain, sense * order_of(chain, value_operand(ssa, branch, 0), candidate));
}

static bool is_sound_phi(struct chain *chain, const struct value *phi) {
    const struct ssa_block *block = block_of(chain->ssa, phi->vertex);
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        uint32_t operand = value_operand(chain->ssa, phi, i);
        const struct ssa_block *from = block_predecessor(chain->ssa, block, i);
        if (is_member(chain, operand) || !is_in_loop(chain, from->last) || phi->liveness < LIVE) continue;
        if (is_in_memory(chain) && chain->fingerprints[operand] == chain->fingerprints[chain->members[0]])
            continue;
        if (!is_new_extreme(chain, from, block, operand)) return false;
    }
    return true;
}

static bool is_sound_select(struct chain *chain, const struct value *select) {
    if (select->operand_count != 3) return false;
    uint32_t kept = value_operand(chain->ssa, select, 0), taken = value_operand(chain->ssa, select, 1);
    uint32_t flags = value_operand(chain->ssa, select, 2);
    if (is_member(chain, kept) == is_member(chain, taken)) return !is_member(chain, flags);
    int sense = select->vertex->insn.sense * (is_member(chain, kept) ? 1 : -1);
    return combine_by_order(chain, sense * order_of(chain, flags, is_member(chain, kept) ? taken : kept));
}

static bool feeds_other_phi(const struct chain *chain, const struct value *value) {
    for (uint32_t i = 0; i < value->user_count; i++) {
        uint32_t user = chain->ssa->users[value->first_user + i];
        if (value_at(chain->ssa, user)->opcode == OP_PHI && !is_member(chain, user)) return true;
    }
    return false;
}

// One arm of a branch on the accumulator, which must do nothing but set it. Returns where the arm ends.
static const struct ssa_block *follow_arm(struct chain *chain, const struct ssa_block *from,
                                          const struct ssa_block *block) {
    const struct ssa *ssa = chain->ssa;
    for (; block->predecessor_count == 1;
         block = block_of(ssa, cfg_successor(ssa->cfg, (from = block)->last, 0))) {
        if (block->last->edge_count != 1) return NULL;
        for (uint32_t id = block->first_value; id < block->end_value; id++) {
            const struct value *value = value_at(ssa, id);
            if (value->opcode == OP_CALL || feeds_other_phi(chain, value)) return NULL;
            if (is_member(chain, id) || !value->vertex->insn.memory.is_written) continue;
            if (value->home && !value->user_count) return NULL;
            if (!value->home && value->opcode != OP_STORE) continue;
            if (chain->count == MAX_CHAIN) return NULL;
            if (!value->home && !(is_own_store(chain, value) &&
                                  is_new_extreme(chain, from, block, value_operand(ssa, value, 0))))
                return NULL;
            chain->members[chain->count++] = id;
        }
    }
    return block;
}

static bool is_sound_branch(struct chain *chain, const struct vertex *branch) {
    if (branch->edge_count != 2) return false;
    const struct ssa *ssa = chain->ssa;
    const struct ssa_block *from = block_of(ssa, branch), *ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = follow_arm(chain, from, block_of(ssa, cfg_successor(ssa->cfg, branch, i)));
    return ends[0] && ends[0] == ends[1];
}

static bool is_sound(struct chain *chain, const struct value *value) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        uint32_t operand = value_operand(chain->ssa, value, i);
        count += is_member(chain, operand);
        bool takes_flags = value->opcode == OP_SELECT || value->opcode == OP_BRANCH;
        if (is_member(chain, operand) && value_at(chain->ssa, operand)->opcode == OP_COMPARE && !takes_flags)
            return false;
    }
    bool is_first = is_member(chain, value_operand(chain->ssa, value, 0));
    switch (value->opcode) {
    case OP_LOAD:
    case OP_COPY:
    case OP_KEPT: return true;
    case OP_PHI: return is_sound_phi(chain, value);
    case OP_SELECT: return is_sound_select(chain, value);
    case OP_BRANCH: return is_sound_branch(chain, value->vertex);
    case OP_COMPARE: return count == 1;
    case OP_STORE: return count == 1 && is_first && is_own_store(chain, value);
    case OP_SUBTRACT:
    case OP_MULTIPLY_ADD: return count == 1 && is_first && combine(chain, value->opcode);
    default: return count == 1 && combine(chain, value->opcode);
    }
}

enum { PLUS = 1, MINUS = 2, MAX_TERM_DEPTH = 6 };

// The signs that a sum gives to its varying terms, other than the accumulator.
static unsigned signs_of(const struct chain *chain, const struct value *sum, int depth) {
    if (!depth || (sum->opcode != OP_ADD && sum->opcode != OP_SUBTRACT && sum->opcode != OP_COPY)) return 0;
    unsigned values = 0;
    for (uint32_t i = 0; i < sum->operand_count; i++) {
        uint32_t term = value_operand(chain->ssa, sum, i);
        if (is_member(chain, term) || !chain->varies[term]) continue;
        unsigned signs = signs_of(chain, value_at(chain->ssa, term), depth - 1);
        if (!signs) signs = PLUS;
        values |= i && sum->opcode == OP_SUBTRACT && signs != (PLUS | MINUS) ? signs ^ (PLUS | MINUS) : signs;
    }
    return values;
}

bool chain_has_both_signs(const struct chain *chain) {
    unsigned signs = 0;
    for (uint32_t i = 0; i < chain->count; i++)
        signs |= signs_of(chain, value_at(chain->ssa, chain->members[i]), MAX_TERM_DEPTH);
    return signs == (PLUS | MINUS);
}

enum chain_kind chain_follow(struct chain *chain, uint32_t start, const struct vertex *loop) {
    chain->loop = loop;
    chain->marks[chain->members[0] = start] = ++chain->mark;
    chain->count = 1;
    chain->reduction = 0;
    chain->may_be_returned = 0;
    chain->comes_round = false;
    enum chain_kind kind = gather(chain);
    if (kind != CHAIN_ACCUMULATES) return kind;
    bool is_read = false, is_stored = false, compares = false, is_accumulator = true;
    for (uint32_t i = 0, count = chain->count; i < count; i++) {
        const struct value *member = value_at(chain->ssa, chain->members[i]);
        is_accumulator = is_accumulator && is_sound(chain, member);
        is_read |= member->opcode != OP_PHI && member->opcode != OP_SELECT &&
                   (member->opcode != OP_COPY || !member->user_count || member->home);
        compares |= member->opcode == OP_COMPARE;
    }
    for (uint32_t i = 0; i < chain->count; i++)
        is_stored |= value_at(chain->ssa, chain->members[i])->opcode == OP_STORE;
    if (!is_read) return CHAIN_REPLACES;
    if (!is_accumulator || !chain->reduction || (is_in_memory(chain) && !is_stored)) return CHAIN_IS_READ;
    return compares && chain->reduction != OP_MIN && chain->reduction != OP_MAX ? CHAIN_IS_READ
                                                                                : CHAIN_ACCUMULATES;
}
