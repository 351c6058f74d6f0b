#include "memq/analyses/loops/code/induction.h"

#include "memq/analyses/loops/code/fingerprints.h"
#include "memq/recording/arena/basics.h"

enum {
    MAX_REUSE = 4,  // iterations for which a compiler keeps a loaded value
    MAX_STEP_DEPTH = 12,
    MAX_CONSTANT_STEP = 1 << 24,
    MAX_NEST_DEPTH = 4,
    MAX_NEST_VALUES = 4096,
    MAX_PROLOGUE_VALUES = 1024,
};

// A fingerprint that is near 0 is a constant.
static bool is_small(uint64_t fingerprint) {
    return fingerprint + MAX_CONSTANT_STEP < 2 * (uint64_t)MAX_CONSTANT_STEP;
}

static bool is_own_phi(const struct loop_code *code, const struct value *value) {
    return value->opcode == OP_PHI && value->vertex == code->header;
}

static bool is_latch(const struct loop_code *code, uint32_t index) {
    const struct ssa_block *from = block_predecessor(code->ssa, block_of(code->ssa, code->header), index);
    return vertex_is_within(from->last, code->header);
}

static bool gather_body(struct loop_code *code) {
    const struct ssa *ssa = code->ssa;
    code->body.count = code->phis.count = 0;
    code->has_calls = code->has_loops = code->may_hide_recurrence = false;
    const struct ssa_block *head = block_of(ssa, code->header);
    for (const struct ssa_block *block = head; block < ssa->blocks.items + code->header->last_block;
         block++) {
        if (!vertex_is_within(block->first, code->header)) continue;
        code->has_loops |= block != head && block->first->is_header;
        for (uint32_t id = block->first_value; id < block->end_value; id++) {
            const struct value *value = value_at(ssa, id);
            if (!value->liveness) continue;
            code->has_calls |= value->opcode == OP_CALL;
            if (!ARRAY_PUSH(&code->body, id)) return false;
            if (!is_own_phi(code, value)) continue;
            struct phi phi = {.id = id};
            for (uint32_t i = 0; i < value->operand_count; i++)
                *(is_latch(code, i) ? &phi.latch : &phi.entry) = value_operand(ssa, value, i);
            if (!ARRAY_PUSH(&code->phis, phi)) return false;
        }
    }
    return true;
}

// Evaluates one iteration, in which each phi holds its `next`.
static void run_trial(struct loop_code *code, uint64_t seed) {
    FOR_EACH (phi, code->phis) code->trial[phi->id] = phi->next;
    FOR_EACH (id, code->body)
        if (!is_own_phi(code, value_at(code->ssa, *id)))
            code->trial[*id] = fingerprint_of(code->ssa, code->trial, *id, seed, code->header);
}

static bool gains(const struct loop_code *code, const struct phi *phi, uint64_t step) {
    const struct value *value = value_at(code->ssa, phi->id);
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (is_latch(code, i) &&
            code->trial[value_operand(code->ssa, value, i)] - code->trial[phi->id] != step)
            return false;
    return true;
}

// A counter gains the same on every path, whatever the iteration.
static void find_plain_counters(struct loop_code *code) {
    FOR_EACH (phi, code->phis) phi->next = code->fingerprints[phi->is_invariant ? phi->entry : phi->id];
    run_trial(code, 0);
    FOR_EACH (id, code->body) code->fingerprints[*id] = code->trial[*id];
    FOR_EACH (phi, code->phis)
        if (!phi->is_invariant) phi->next = hash_mix(1, phi->id);
    run_trial(code, 1);
    FOR_EACH (phi, code->phis) {
        phi->step = code->fingerprints[phi->latch] - code->fingerprints[phi->id];
        phi->is_counter = gains(code, phi, phi->step);
    }
}

// Finds the phis that never change, although some paths load them again, as after a call. It assumes that of
// all phis, and drops those for which it fails until the rest agree.
static bool find_invariants(struct loop_code *code) {
    size_t count = 0;
    FOR_EACH (phi, code->phis) count += phi->is_invariant = !phi->is_counter;
    for (size_t before = 0; count && count != before;) {
        before = count;
        FOR_EACH (phi, code->phis) phi->next = code->fingerprints[phi->is_invariant ? phi->entry : phi->id];
        run_trial(code, 1);
        count = 0;
        FOR_EACH (phi, code->phis) count += phi->is_invariant = phi->is_invariant && gains(code, phi, 0);
    }
    return count;
}

static bool is_stored_at(const struct loop_code *code, uint64_t address) {
    FOR_EACH (id, code->body) {
        const struct value *store = value_at(code->ssa, *id);
        if (store->opcode == OP_STORE && code->fingerprints[value_operand(code->ssa, store, 1)] == address)
            return true;
    }
    return false;
}

// Runs after the trial of an iteration before the first. A phi that starts with a load from where that
// iteration would have stored is a dependence through memory, which the compiler has moved into a register.
static void find_forwarded(struct loop_code *code) {
    FOR_EACH (id, code->body) {
        const struct value *store = value_at(code->ssa, *id);
        if (store->opcode != OP_STORE) continue;
        uint32_t address = value_operand(code->ssa, store, 1);
        if (code->trial[address] == code->fingerprints[address]) continue;
        uint64_t loaded = fingerprint_of_load(code->trial[address]);
        uint32_t stored = value_operand(code->ssa, store, 0);
        bool updates_in_place =
            is_small(code->fingerprints[stored] - fingerprint_of_load(code->fingerprints[address]));
        code->may_hide_recurrence |= !updates_in_place && is_small(code->trial[stored] - loaded);
        FOR_EACH (phi, code->phis) phi->is_forwarded |= code->fingerprints[phi->entry] == loaded;
    }
}

// Compilers keep `a[i + 1]` for the next iteration's `a[i]`. Such a value is found by starting the loop a few
// iterations early: it then arrives at just what the code before the loop gave it.
static void find_reloadable(struct loop_code *code) {
    FOR_EACH (phi, code->phis)
        phi->next = phi->is_counter ? code->fingerprints[phi->entry] - MAX_REUSE * phi->step
                                    : code->fingerprints[phi->id];
    for (int i = 0; i < MAX_REUSE; i++) {
        run_trial(code, 2 + i);
        find_forwarded(code);
        FOR_EACH (phi, code->phis) phi->next = code->trial[phi->latch];
    }
    FOR_EACH (phi, code->phis) {
        phi->is_reloadable = !code->has_calls && phi->next == code->fingerprints[phi->entry];
        if (phi->is_forwarded) phi->is_counter = phi->is_reloadable = false;
    }
}

static uint8_t variation_of(const struct loop_code *code, uint32_t id) {
    const struct ssa *ssa = code->ssa;
    const struct value *value = value_at(ssa, id);
    if (value->opcode == OP_RESULT || value->opcode == OP_UNKNOWN) return BY_UNKNOWN;
    if (value_is_loop_phi(value)) {
        const struct vertex *exit = value->vertex->only_exit;
        if (!exit || !code->has_fixed_step[id]) return BY_DATA;
        return BY_COUNTER | code->varies[value_operand(ssa, value, 0)] |
               code->varies[block_of(ssa, exit)->end_value - 1];
    }
    uint8_t varies = 0;
    bool is_choice = value->opcode == OP_PHI;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        varies |= code->varies[value_operand(ssa, value, i)];
        is_choice &= code->fingerprints[id] != code->fingerprints[value_operand(ssa, value, i)];
    }
    if (is_choice) varies |= BY_UNKNOWN;
    return value->opcode == OP_LOAD && varies & BY_COUNTER ? varies | BY_DATA : varies;
}

static void find_variation(struct loop_code *code) {
    FOR_EACH (phi, code->phis)
        code->varies[phi->id] = phi->is_counter && !phi->step           ? 0
                                : phi->is_counter || phi->is_reloadable ? BY_COUNTER
                                                                        : BY_DATA;
    // An inner counter depends on its exit test, which comes after it.
    for (int pass = 0; pass <= code->has_loops; pass++)
        FOR_EACH (id, code->body)
            if (!is_own_phi(code, value_at(code->ssa, *id))) code->varies[*id] = variation_of(code, *id);
}

// Sets `address` to the fingerprint of where the value is loaded or stored, if it is.
static bool is_access(const struct loop_code *code, const struct value *value, uint64_t *address) {
    const struct memory_operand *memory = &value->vertex->insn.memory;
    if (value->opcode == OP_LOAD || value->opcode == OP_STORE) {
        *address = code->fingerprints[value_operand(code->ssa, value, value->opcode == OP_STORE)];
        return true;
    }
    *address =
        memory->displacement +
        (memory->base == linkage.stack_pointer ? code->fingerprints[ENTRY_VALUE(linkage.stack_pointer)] : 0);
    return value->opcode == OP_COPY && value->home;
}

// Looks before the loop for an access to where the store would write in an iteration before the first. If the
// store writes a formula of the counters, as in `p[i] = p[0] + i`, the source may say `p[i] = p[i - 1] + 1`.
// Otherwise an earlier store there may be an iteration that the compiler peeled off.
static void find_earlier_access(struct loop_code *code, const struct value *store) {
    const struct ssa *ssa = code->ssa;
    uint32_t target = value_operand(ssa, store, 1), end = block_of(ssa, code->header)->first_value;
    if (code->trial[target] == code->fingerprints[target] || code->varies[target] != BY_COUNTER) return;
    for (uint32_t id = end - 1; id && end - id < MAX_PROLOGUE_VALUES; id--) {
        const struct value *access = value_at(ssa, id);
        uint64_t address;
        if (!is_access(code, access, &address) || vertex_loop(access->vertex) != code->header->header ||
            address - code->trial[target] >= store->vertex->insn.memory.size)
            continue;
        code->may_hide_recurrence |= !(code->varies[value_operand(ssa, store, 0)] & ~BY_COUNTER);
        if (!access->vertex->insn.memory.is_written || code->header->store) continue;
        code->header->store = store->vertex;
        code->header->store_before = access->vertex;
    }
}

// Follows find_reloadable's last trial. Unoptimised code, whose counters are in memory, hides nothing.
static void find_hidden_iterations(struct loop_code *code) {
    bool is_optimised = false;
    FOR_EACH (phi, code->phis)
        is_optimised |= phi->is_counter && phi->step && value_at(code->ssa, phi->id)->home < REG_COUNT;
    FOR_EACH (id, code->body)
        if (is_optimised && value_at(code->ssa, *id)->opcode == OP_STORE)
            find_earlier_access(code, value_at(code->ssa, *id));
}

// Whether it is read from memory that a callee or the loop itself might change.
static bool may_change_unseen(const struct loop_code *code, uint32_t id) {
    const struct ssa *ssa = code->ssa;
    const struct value *value = value_at(ssa, id);
    if (value->opcode == OP_LOAD)
        return code->has_calls || is_stored_at(code, code->fingerprints[value_operand(ssa, value, 0)]);
    return code->has_calls && value->opcode == OP_COPY && value->home &&
           ssa->slots.items[value->home - REG_COUNT].is_exposed &&
           !vertex_is_within(value_at(ssa, value_operand(ssa, value, 0))->vertex, code->header);
}

static bool has_unsure_step(const struct loop_code *code, uint32_t id, uint32_t phi, int depth) {
    const struct ssa *ssa = code->ssa;
    const struct value *value = value_at(ssa, id);
    if (id == phi || !vertex_is_within(value->vertex, code->header) || value_is_loop_phi(value)) return false;
    if (!depth || may_change_unseen(code, id)) return true;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (has_unsure_step(code, value_operand(ssa, value, i), phi, depth - 1)) return true;
    return false;
}

// Whether a phi that merges paths is decided by one branch, inner loops' exits aside. `weight` gets its
// fingerprint.
static bool find_deciding_branch(const struct loop_code *code, const struct value *phi, uint64_t *weight) {
    const struct ssa *ssa = code->ssa;
    const struct ssa_block *deciding = NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        const struct ssa_block *from = block_predecessor(ssa, block_of(ssa, phi->vertex), i);
        while (from->last && from->last->edge_count == 1 && from->predecessor_count == 1)
            from = block_predecessor(ssa, from, 0);
        if (!from->last || from->last->insn.opcode != OP_BRANCH) return false;
        if (vertex_loop(from->last) != vertex_loop(phi->vertex) && vertex_loop(from->last)) continue;
        if (deciding && deciding != from) return false;
        deciding = from;
    }
    if (deciding) *weight = code->trial[deciding->end_value - 1];
    return deciding;
}

// A fingerprint under which a value is a counter if inner loops advance it by the same amount in every
// iteration. An inner counter is taken to be its first value, plus a hash of its step and its exit test from
// the pass before.
static uint64_t nested_fingerprint(const struct loop_code *code, uint32_t id, uint64_t seed,
                                   bool is_first_pass) {
    const struct ssa *ssa = code->ssa;
    const struct value *value = value_at(ssa, id);
    const uint64_t *trial = code->trial;
    uint64_t fingerprint = fingerprint_of(ssa, trial, id, seed, code->header), weight;
    if (may_change_unseen(code, id)) return hash_mix(seed, id);
    if (value->opcode != OP_PHI) return fingerprint;
    uint64_t first = trial[value_operand(ssa, value, 0)];
    if (value->vertex->is_header) {
        const struct vertex *exit = value->vertex->only_exit;
        if (!exit || !code->has_fixed_step[id]) return fingerprint;
        uint64_t step = trial[value_operand(ssa, value, value->operand_count - 1)] - trial[id];
        return is_first_pass
                   ? first
                   : first + hash_mix(hash_mix(id, step), trial[block_of(ssa, exit)->end_value - 1]);
    }
    if (!find_deciding_branch(code, value, &weight)) return fingerprint;
    fingerprint = first;
    for (uint32_t i = 1; i < value->operand_count; i++)
        fingerprint += hash_mix(weight, i) * (trial[value_operand(ssa, value, i)] - first);
    return fingerprint;
}

// Finds counters such as `k` in `for (i...) for (j...) out[k++] = 0`.
static void find_nested_counters(struct loop_code *code) {
    for (uint64_t seed = 1; seed <= 2; seed++) {
        FOR_EACH (phi, code->phis)
            code->trial[phi->id] =
                phi->is_invariant ? code->fingerprints[phi->entry] : hash_mix(seed, phi->id);
        for (int pass = 0; pass <= MAX_NEST_DEPTH; pass++)
            FOR_EACH (id, code->body)
                if (!is_own_phi(code, value_at(code->ssa, *id)))
                    code->trial[*id] = nested_fingerprint(code, *id, seed, !pass);
        FOR_EACH (phi, code->phis) {
            if (seed == 1)
                phi->next = code->trial[phi->latch] - code->trial[phi->id];
            else if (!phi->is_counter && gains(code, phi, phi->next))
                phi->is_counter = phi->is_nested = true;
        }
    }
}

bool induction_find(struct loop_code *code, struct vertex *header) {
    code->header = header;
    if (!gather_body(code)) return false;
    find_plain_counters(code);
    if (find_invariants(code)) find_plain_counters(code);
    if (code->has_loops && code->body.count <= MAX_NEST_VALUES) find_nested_counters(code);
    find_reloadable(code);
    find_variation(code);
    find_hidden_iterations(code);
    FOR_EACH (phi, code->phis) {
        phi->has_unsure_step =
            phi->is_counter && !phi->is_nested && has_unsure_step(code, phi->latch, phi->id, MAX_STEP_DEPTH);
        code->has_fixed_step[phi->id] = phi->is_counter && (phi->is_nested || is_small(phi->step));
    }
    return true;
}

void induction_leave(struct loop_code *code) {
    FOR_EACH (id, code->body) {
        code->trial[*id] = code->fingerprints[*id];
        code->varies[*id] = 0;
    }
}
