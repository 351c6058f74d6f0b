#include "memq/analyses/loops/code/fingerprints.h"

#include "memq/recording/arena/basics.h"

uint64_t fingerprint_of_load(uint64_t address) { return hash_mix(hash_mix(1, OP_LOAD), address); }

static bool merges_equals(const struct ssa *ssa, const uint64_t *fingerprints, uint32_t id,
                          const struct vertex *header, uint64_t *fingerprint) {
    const struct value *phi = value_at(ssa, id);
    uint32_t count = 0;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        const struct ssa_block *from = block_predecessor(ssa, block_of(ssa, phi->vertex), i);
        if (header && !vertex_is_within(from->last, header)) continue;
        uint32_t operand = value_operand(ssa, phi, i);
        if (operand >= id || (count++ && fingerprints[operand] != *fingerprint)) return false;
        *fingerprint = fingerprints[operand];
    }
    return count;
}

uint64_t fingerprint_of(const struct ssa *ssa, const uint64_t *fingerprints, uint32_t id, uint64_t seed,
                        const struct vertex *header) {
    const struct value *value = value_at(ssa, id);
    uint64_t arbitrary = hash_mix(hash_mix(2, seed), id);
    if (value->opcode == OP_CONSTANT) return value->constant;
    if (value->opcode == OP_UNKNOWN || value->opcode == OP_RESULT) return arbitrary;
    uint64_t fingerprint = value->operand_count ? fingerprints[value_operand(ssa, value, 0)] : 0;
    if (value->opcode == OP_PHI)
        return merges_equals(ssa, fingerprints, id, header, &fingerprint) ? fingerprint : arbitrary;
    if (value->opcode == OP_LOAD) return fingerprint_of_load(fingerprint);
    if (value->opcode == OP_COPY || value->opcode == OP_KEPT) return fingerprint;

    bool is_exact = !value->is_floating;
    uint64_t kind = hash_mix(hash_mix(3, value->opcode), value->constant),
             hashed = hash_mix(kind, fingerprint);
    bool commutes = value->opcode == OP_ADD || value->opcode == OP_MULTIPLY;
    bool subtracts = value->opcode == OP_SUBTRACT || value->opcode == OP_COMPARE;
    for (uint32_t i = 1; i < value->operand_count; i++) {
        uint32_t operand = value_operand(ssa, value, i);

        if (value->opcode == OP_ADD) fingerprint += fingerprints[operand];
        if (subtracts) fingerprint -= fingerprints[operand];
        if (value->opcode == OP_MULTIPLY) fingerprint *= fingerprints[operand];
        hashed = commutes ? hashed + hash_mix(kind, fingerprints[operand])
                          : hash_mix(hashed, fingerprints[operand]);
    }
    return is_exact && (commutes || subtracts) ? fingerprint : hashed;
}
