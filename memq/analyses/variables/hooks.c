// The tool's part of --collect=variables: which accesses need a probe.
#include "memq/tool/analysis/hooks.h"
#include "memq/analyses/variables/probes.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/tool/instrument/translation.h"

static void *init(void) {
    arena_extend(REGION_HOMES, sizeof(struct home));
    arena_extend(REGION_TOUCHES, sizeof(struct touch));
    return arena_allocate(sizeof(struct variables_state));
}

// Whether the instruction that has the statement at `index` sets the stack pointer.
static bool moves_stack(const IRSB *in, Int index) {
    while (in->stmts[index - 1]->tag != Ist_IMark) index--;
    for (; index < in->stmts_used && in->stmts[index]->tag != Ist_IMark; index++)
        if (in->stmts[index]->tag == Ist_Put && in->stmts[index]->Ist.Put.offset == GUEST_SP) return true;
    return false;
}

// The loader's relocating and clearing is how variables get their first values, and no use of them.
static void instrument_access(struct translation *translation, uint32_t access_site,
                              const struct effect *effect) {
    uint32_t function = translation->range.function;
    if (modules_is_loader(function)) return;
    if (ACCESS_SITES[access_site].kind == ACCESS_GLOBAL) {
        probes_record_implied(effect->address->Iex.Const.con->Ico.U64, probes_get(access_site));
        return;
    }
    const struct function_homes *homes = homes_of_function(function);
    if (ACCESS_SITES[access_site].kind == ACCESS_STACK && homes->list.first == homes->list.end) return;
    struct probe *probe = probes_get(access_site);
    probe->moves_stack = moves_stack(translation->in, effect - translation->survey.effects);
    IR_CALL(translation->out, effect->guard, probes_record, effect->address, ir_pointer(probe),
            translation_sp(translation));
}

static void on_kernel_access(uint64_t address, uint64_t size, uint32_t access_site) {
    struct probe *probe = probes_get(access_site);
    probe->size = min_u64(size, UINT32_MAX);
    probes_record(address, probe, VG_(get_SP)(VG_(get_running_tid)()));
}

const struct analysis_hooks variables_hooks = {
    .sleeps = SLEEPS_ALWAYS,
    .init = init,
    .instrument_access = instrument_access,
    .on_kernel_access = on_kernel_access,
    .on_module = homes_note_module,
    .on_site_typed = homes_forget_site,
};
