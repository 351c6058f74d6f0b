// --collect=cache in the tool: the code that it adds to translations.
//
// Most accesses and fetches use the line that their set used last. The added code tests for that itself,
// and calls the simulator only for the rest.

#include "memq/tool/analysis/hooks.h"
#include "memq/analyses/cache/machine.h"
#include "memq/analyses/cache/simulator.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/tool/instrument/translation.h"

// How far the translation in hand has come.
static struct {
    uint32_t bb, instruction;
    uint64_t end;   // of that instruction
    uint64_t line;  // the last that was fetched; 0 at first
} position;

static void *init(void) {
    static const char *const options[] = {[CACHE_I1] = "I1", [CACHE_D1] = "D1", [CACHE_LL] = "LL"};
    struct cache_state *state = arena_allocate(sizeof *state);
    machine_geometries(state->geometries);
    for (enum cache_level level = 0; level < CACHE_LEVELS; level++) {
        const char *chosen = recorder_option(options[level]).text;
        if (chosen) geometry_parse(chosen, &state->geometries[level]);
    }
    simulator_init(state->geometries);
    return state;
}

// Code that is translated again keeps its probes.
static IRExpr *present_probe(const struct translation *translation) {
    uint64_t *id = map_at(&CACHE->probes, BASIC_BLOCKS[position.bb].first_length + position.instruction + 1);
    if (!*id) {
        struct cache_probe probe = {
            .address = translation->address, .bb = position.bb, .instruction = position.instruction};
        *id = arena_append(REGION_CACHE_PROBES, &probe, sizeof probe);
    }
    return ir_pointer(&CACHE_PROBES[*id]);
}

static void instrument_instruction(struct translation *translation, uint32_t bb, unsigned index) {
    const struct lru *cache = &simulator_caches[CACHE_I1];
    IRSB *out = translation->out;
    position.bb = bb;
    position.instruction = index;
    position.end = translation->address + LENGTHS[BASIC_BLOCKS[bb].first_length + index];
    uint64_t line = round_down(translation->address, cache->line_size);
    for (; line < position.end; line += cache->line_size) {
        if (line == position.line) continue;
        position.line = line;
        IRExpr *differs = ir_binary(out, Iop_CmpNE64, ir_load(out, lru_set(cache, line)), ir_constant(line));
        IR_CALL(out, differs, simulator_fetch, ir_constant(line), present_probe(translation));
    }
}

// *lru_set(cache, address), with its two shifts folded into one. Eight ways of 64 bytes need neither.
static IRExpr *emit_latest_line(IRSB *out, const struct lru *cache, IRExpr *address) {
    if (address->tag == Iex_Const) return ir_load(out, lru_set(cache, address->Iex.Const.con->Ico.U64));
    int offset_bits = cache->set_bits + floor_log2(sizeof *cache->lines);
    int shift = offset_bits - (int)cache->line_bits;
    IRExpr *distance = IRExpr_Const(IRConst_U8(shift < 0 ? -shift : shift));
    IRExpr *shifted = shift ? ir_binary(out, shift < 0 ? Iop_Shr64 : Iop_Shl64, address, distance) : address;
    IRExpr *offset = ir_binary(out, Iop_And64, shifted, ir_constant(cache->set_mask << offset_bits));
    IRExpr *set = ir_binary(out, Iop_Add64, offset, ir_pointer(cache->lines));
    return ir_assign(out, IRExpr_Load(Iend_LE, Ity_I64, set));
}

static void instrument_access(struct translation *translation, uint32_t access_site,
                              const struct effect *effect) {
    const struct lru *cache = &simulator_caches[CACHE_D1];
    IRSB *out = translation->out;
    IRExpr *guard = effect->guard;
    if (!guard && effect->size <= cache->line_size) {
        IRExpr *latest = emit_latest_line(out, cache, effect->address);
        IRExpr *offset = ir_binary(out, Iop_Sub64, effect->address, latest);
        guard = ir_binary(out, Iop_CmpLT64U, ir_constant(cache->line_size - effect->size), offset);
    }
    IR_CALL(out, guard, simulator_access, effect->address, ir_constant(access_site),
            ir_constant(effect->size));
}

// VEX may turn a branch around, so that the exit is the way on to the next instruction.
static void emit_branch(struct translation *translation, const IRStmt *exit) {
    IRSB *out = translation->out;
    IRExpr *is_taken = ir_assign(out, IRExpr_Unop(Iop_1Uto64, exit->Ist.Exit.guard));
    if (exit->Ist.Exit.dst->Ico.U64 == position.end)
        is_taken = ir_binary(out, Iop_Xor64, is_taken, ir_constant(1));
    IR_CALL(out, NULL, simulator_branch, is_taken, present_probe(translation));
}

static void instrument_exit(struct translation *translation, uint32_t bb, const IRStmt *exit) {
    (void)bb;
    const IRSB *in = translation->in;
    if (exit) {
        if (exit->Ist.Exit.jk == Ijk_Boring) emit_branch(translation, exit);
        return;
    }
    if (in->next->tag != Iex_Const && (in->jumpkind == Ijk_Boring || in->jumpkind == Ijk_Call))
        IR_CALL(translation->out, NULL, simulator_indirect_branch, in->next, present_probe(translation));
    position.line = 0;
}

const struct analysis_hooks cache_hooks = {
    .sleeps = SLEEPS_IF_CONFINED,
    .init = init,
    .instrument_instruction = instrument_instruction,
    .instrument_access = instrument_access,
    .instrument_exit = instrument_exit,
};
