#include "memq/analyses/loops/code/carried_values.h"

#include "memq/analyses/loops/code/fingerprints.h"
#include "memq/analyses/loops/code/induction.h"
#include "memq/analyses/loops/code/reductions.h"

enum { MAX_PATH = 64 };  // instructions or phis that are followed in a row

struct finder {
    struct carried_values *carried_values;
    struct ssa ssa;
    struct loop_code code;
    struct chain chain;
    bool has_failed;
};

static bool is_fatal(const struct cfg *cfg, const struct vertex *vertex) {
    for (int i = 0; i < MAX_PATH && vertex->edge_count == 1; i++) vertex = cfg_successor(cfg, vertex, 0);
    return !vertex->edge_count && vertex->insn.opcode != OP_RETURN && !vertex->insn.is_jump;
}

// Where the branch leaves the loop only to throw, abort or exit; or NULL.
static struct vertex *fatal_exit_of(const struct finder *finder, const struct value *branch) {
    for (uint32_t i = 0; branch->opcode == OP_BRANCH && i < branch->vertex->edge_count; i++) {
        struct vertex *next = cfg_successor(finder->ssa.cfg, branch->vertex, i);
        if (!vertex_is_within(next, finder->code.header) && is_fatal(finder->ssa.cfg, next)) return next;
    }
    return NULL;
}

// A way out that only aborts, as an assertion's does, counts against the loop only if the run takes it.
static enum ending find_ending(struct finder *finder) {
    const struct cfg *cfg = finder->ssa.cfg;
    uint8_t causes = 0;
    uint32_t exits = 0;
    FOR_EACH (id, finder->code.body) {
        const struct value *branch = value_at(&finder->ssa, *id);
        if (branch->opcode != OP_BRANCH || !cfg_can_leave(cfg, branch->vertex, finder->code.header)) continue;
        bool aborts = fatal_exit_of(finder, branch);
        uint8_t varies = finder->code.varies[*id];
        if (varies == BY_COUNTER && (!aborts || !finder->code.header->counted_exit))
            finder->code.header->counted_exit = branch->vertex;
        if (!aborts) causes |= varies;
        exits += !aborts;
    }
    FOR_EACH (id, finder->code.body) {
        struct vertex *fatal = fatal_exit_of(finder, value_at(&finder->ssa, *id));
        if (fatal && (exits || finder->code.varies[*id] != BY_COUNTER)) fatal->aborts_loop = true;
    }
    if (exits == 1 && causes == BY_COUNTER)
        finder->code.header->only_exit = finder->code.header->counted_exit;
    if (causes & BY_DATA) return ENDING_DATA;
    return causes & BY_UNKNOWN || !finder->code.header->counted_exit ? ENDING_UNKNOWN : ENDING_COUNT;
}

static void add_access(struct finder *finder, const struct value *value) {
    struct carried_access access = {value->vertex->insn.address, finder->carried_values->found.count};
    finder->has_failed |= !ARRAY_PUSH(&finder->carried_values->accesses, access);
}

static enum role role_of(struct finder *finder, const struct phi *phi) {
    const struct value *value = value_at(&finder->ssa, phi->id);
    if (value->home == REG_OPAQUE) return ROLE_UNKNOWN;
    if (value->liveness == DOUBTFUL) return ROLE_DOUBTFUL;
    if (phi->is_invariant) return ROLE_RELOADABLE;
    enum chain_kind kind = chain_follow(&finder->chain, phi->id, finder->code.header);
    if (kind == CHAIN_ACCUMULATES && (phi->step || !phi->is_counter)) return ROLE_ACCUMULATOR;
    if (phi->is_counter) return phi->has_unsure_step ? ROLE_UNKNOWN : ROLE_COUNTER;
    if (phi->is_reloadable && kind != CHAIN_REPLACES) return ROLE_RELOADABLE;
    // It is set in every iteration, and read only if the loop ends before that.
    if (kind == CHAIN_REPLACES && !finder->chain.comes_round) return ROLE_NONE;
    return kind == CHAIN_UNKNOWN ? ROLE_UNKNOWN : kind == CHAIN_REPLACES ? ROLE_LAST_VALUE : ROLE_RECURRENCE;
}

// The instruction that computes the value, or with `is_forward`, one that reads it.
static uint64_t instruction_of(const struct finder *finder, uint32_t id, bool is_forward) {
    const struct ssa *ssa = &finder->ssa;
    const struct value *value = value_at(ssa, id);
    for (int steps = 0; steps < MAX_PATH && (value->opcode == OP_PHI || value->opcode == OP_KEPT); steps++) {
        uint32_t best = 0;
        for (uint32_t i = 0; i < (is_forward ? value->user_count : value->operand_count); i++) {
            uint32_t next = is_forward ? ssa->users[value->first_user + i] : value_operand(ssa, value, i);
            if (vertex_is_within(value_at(ssa, next)->vertex, finder->code.header) && next > best)
                best = next;
        }
        if (!best) break;
        value = value_at(ssa, best);
    }
    return value->vertex->insn.length && vertex_is_within(value->vertex, finder->code.header)
               ? value->vertex->insn.address
               : finder->code.header->insn.address;
}

static void add_carried(struct finder *finder, const struct phi *phi) {
    const struct ssa *ssa = &finder->ssa;
    uint16_t home = value_at(ssa, phi->id)->home;
    enum role role = role_of(finder, phi);
    if (role == ROLE_NONE || (role == ROLE_DOUBTFUL && value_at(ssa, phi->latch)->opcode == OP_KEPT)) return;
    struct carried_value carried = {.loop = finder->code.header - ssa->cfg->vertices.items,
                                    .source = instruction_of(finder, phi->latch, false),
                                    .sink = instruction_of(finder, phi->id, true),
                                    .home = {.kind = HOME_REGISTER, .number = home},
                                    .role = role};
    carried.may_alternate =
        role == ROLE_ACCUMULATOR && home < REG_COUNT && chain_has_both_signs(&finder->chain);
    if (home >= REG_COUNT) {
        const struct slot *slot = &ssa->slots.items[home - REG_COUNT];
        carried.home =
            (struct home){.kind = slot->is_in_frame ? HOME_FRAME : HOME_GLOBAL, .number = slot->address};
        carried.is_exposed = slot->is_exposed;
        FOR_EACH (id, finder->code.body)
            if (value_at(ssa, *id)->home == home && value_at(ssa, *id)->opcode == OP_COPY)
                add_access(finder, value_at(ssa, *id));
    }
    for (uint32_t i = 0; role == ROLE_ACCUMULATOR && i < finder->chain.count; i++) {
        const struct value *member = value_at(ssa, finder->chain.members[i]);
        carried.reduction = finder->chain.reduction;
        if (member->opcode != OP_PHI) member->vertex->does_work = true;
        if (member->opcode != OP_STORE && (member->opcode != OP_COPY || !member->home)) continue;
        add_access(finder, member);
        if (member->home && ssa->slots.items[member->home - REG_COUNT].is_exposed)
            member->vertex->reduction = carried.reduction;
    }
    finder->has_failed |= !ARRAY_PUSH(&finder->carried_values->found, carried);
}

static void examine_loop(struct finder *finder, struct vertex *header) {
    if (induction_find(&finder->code, header)) {
        FOR_EACH (phi, finder->code.phis) add_carried(finder, phi);
        enum ending ending = find_ending(finder);
        if (!finder->has_failed && !finder->code.may_hide_recurrence) header->ending = ending;
    }
    induction_leave(&finder->code);
}

// Marks the loads and stores of each `*p += x`, which accumulates in any loop that repeats it at one address.
static void find_updates(struct finder *finder) {
    const struct ssa *ssa = &finder->ssa;
    struct chain *chain = &finder->chain;
    for (uint32_t id = 1; id < ssa->values.count; id++) {
        if (value_at(ssa, id)->opcode != OP_LOAD) continue;
        const struct vertex *loop = vertex_loop(value_at(ssa, id)->vertex);
        if (chain_follow(chain, id, NULL) != CHAIN_ACCUMULATES &&
            (!loop || chain_follow(chain, id, loop) != CHAIN_ACCUMULATES))
            continue;
        for (uint32_t i = 0; i < chain->count; i++) {
            const struct value *member = value_at(ssa, chain->members[i]);
            if (member->opcode != OP_LOAD && member->opcode != OP_STORE) continue;
            member->vertex->reduction = chain->reduction;
            member->vertex->may_be_returned |= chain->may_be_returned;
            member->vertex->is_read_after |= chain->loop != NULL;
        }
    }
}

static void examine_function(struct finder *finder) {
    const struct ssa *ssa = &finder->ssa;
    for (uint32_t id = 1; id < ssa->values.count; id++) {
        const struct value *value = value_at(ssa, id);
        if (value->liveness)
            finder->code.trial[id] = finder->code.fingerprints[id] =
                fingerprint_of(ssa, finder->code.fingerprints, id, 0, NULL);
    }
    find_updates(finder);
    for (uint32_t i = 1; i < ssa->blocks.count; i++)
        for (struct vertex *header = vertex_loop(ssa->blocks.items[i].first); header; header = header->header)
            header->last_block = i + 1;
    for (uint32_t i = ssa->blocks.count; --i;)
        if (ssa->blocks.items[i].first->is_header) examine_loop(finder, ssa->blocks.items[i].first);
}

void carried_values_find(struct carried_values *carried_values, struct cfg *cfg, struct vertex *entry) {
    struct finder finder = {.carried_values = carried_values, .ssa = {.cfg = cfg}};
    struct ssa *ssa = &finder.ssa;
    if (ssa_find_blocks(ssa, entry) && ssa_find_slots(ssa) && ssa_build(ssa)) {
        finder.code.fingerprints = calloc(ssa->values.count, sizeof *finder.code.fingerprints);
        finder.code.trial = calloc(ssa->values.count, sizeof *finder.code.trial);
        finder.code.varies = calloc(ssa->values.count, sizeof *finder.code.varies);
        finder.chain.marks = calloc(ssa->values.count, sizeof *finder.chain.marks);
        finder.code.has_fixed_step = calloc(ssa->values.count, sizeof *finder.code.has_fixed_step);
        finder.code.ssa = finder.chain.ssa = ssa;
        finder.chain.fingerprints = finder.code.fingerprints;
        finder.chain.varies = finder.code.varies;
        if (finder.code.fingerprints && finder.code.trial && finder.code.varies &&
            finder.code.has_fixed_step && finder.chain.marks)
            examine_function(&finder);
    }
    free(finder.code.fingerprints);
    free(finder.code.trial);
    free(finder.code.varies);
    free(finder.code.has_fixed_step);
    free(finder.chain.marks);
    free(finder.code.body.items);
    free(finder.code.phis.items);
    ssa_free(ssa);
}
