#include "memq/analyses/loops/fingerprints.h"

#include "memq/recording/arena/basics.h"

uint64_t fingerprint_of_load(uint64_t address) { return hash_mix(hash_mix(1, OP_LOAD), address); }

static bool merges_equals(const struct values *values, const uint64_t *prints, uint32_t id,
                          const struct vertex *header, uint64_t *print) {
    const struct value *phi = value_at(values, id);
    uint32_t count = 0;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        const struct basic_block *from = block_predecessor(values, block_of(values, phi->vertex), i);
        if (header && !vertex_is_within(from->last, header)) continue;
        uint32_t operand = value_operand(values, phi, i);
        if (operand >= id || (count++ && prints[operand] != *print)) return false;
        *print = prints[operand];
    }
    return count;
}

uint64_t fingerprint_of(const struct values *values, const uint64_t *prints, uint32_t id, uint64_t seed,
                        const struct vertex *header) {
    const struct value *value = value_at(values, id);
    uint64_t arbitrary = hash_mix(hash_mix(2, seed), id);
    if (value->opcode == OP_CONSTANT) return value->constant;
    if (value->opcode == OP_UNKNOWN || value->opcode == OP_RESULT) return arbitrary;
    uint64_t print = value->operand_count ? prints[value_operand(values, value, 0)] : 0;
    if (value->opcode == OP_PHI) return merges_equals(values, prints, id, header, &print) ? print : arbitrary;
    if (value->opcode == OP_LOAD) return fingerprint_of_load(print);
    if (value->opcode == OP_COPY || value->opcode == OP_KEPT) return print;

    bool is_exact = !value->is_floating;
    uint64_t kind = hash_mix(hash_mix(3, value->opcode), value->constant), hashed = hash_mix(kind, print);
    bool commutes = value->opcode == OP_ADD || value->opcode == OP_MULTIPLY;
    bool subtracts = value->opcode == OP_SUBTRACT || value->opcode == OP_COMPARE;
    for (uint32_t i = 1; i < value->operand_count; i++) {
        uint32_t operand = value_operand(values, value, i);

        if (value->opcode == OP_ADD) print += prints[operand];
        if (subtracts) print -= prints[operand];
        if (value->opcode == OP_MULTIPLY) print *= prints[operand];
        hashed = commutes ? hashed + hash_mix(kind, prints[operand]) : hash_mix(hashed, prints[operand]);
    }
    return is_exact && (commutes || subtracts) ? print : hashed;
}
