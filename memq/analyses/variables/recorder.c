// The tool's part of --collect=variables: which accesses need a probe.
#include "memq/analyses/variables/probes.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/tool/analysis/hooks.h"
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
static void instrument_access(struct translation *translation, uint32_t point,
                              const struct finding *finding) {
    uint32_t function = translation->place.function;
    if (modules_is_loader(function)) return;
    if (POINTS[point].kind == POINT_GLOBAL) {
        probes_record_implied(finding->address->Iex.Const.con->Ico.U64, probes_get(point));
        return;
    }
    const struct function_homes *homes = homes_of_function(function);
    if (POINTS[point].kind == POINT_STACK && homes->list.first == homes->list.end) return;
    struct probe *probe = probes_get(point);
    probe->moves_stack = moves_stack(translation->in, finding - translation->survey.findings);
    IR_CALL(translation->out, finding->guard, probes_record, finding->address, ir_pointer(probe),
            translation_sp(translation));
}

static void on_kernel_access(uint64_t address, uint64_t size, uint32_t point) {
    struct probe *probe = probes_get(point);
    probe->size = min_u64(size, UINT32_MAX);
    probes_record(address, probe, VG_(get_SP)(VG_(get_running_tid)()));
}

const struct analysis_hooks variables_hooks = {
    .init = init,
    .instrument_access = instrument_access,
    .on_kernel_access = on_kernel_access,
    .on_module = homes_note_module,
    .on_site_typed = homes_forget_site,
};
