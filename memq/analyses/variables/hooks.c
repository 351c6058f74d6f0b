// The tool's part of --collect=variables: which accesses need a probe.
#include "memq/tool/analysis/hooks.h"
#include "memq/analyses/variables/frames.h"
#include "memq/analyses/variables/groups.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/tool/instrument/stretches.h"

enum { MAX_MEMBERS = 64, MAX_SPREAD = 1 << 29 };

// The groups that the superblock has begun: one from the stack pointer, and one from the frame pointer.
static struct draft {
    uint32_t count;
    struct stretch_step first;
    struct group_member members[MAX_MEMBERS];  // with offsets from the first
} drafts[2];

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

static bool can_be_member(const struct effect *effect, const struct stretch_step *step) {
    return !effect->guard && !effect->needs_aligning &&
           (effect->is_stack_relative || step->address.is_from_frame_pointer);
}

static bool is_near(struct based_address one, struct based_address other) {
    return one.base == other.base && (uint64_t)(one.offset - other.offset + MAX_SPREAD) < 2ULL * MAX_SPREAD;
}

static bool has_next_member(const struct translation *translation, int index, const struct draft *draft) {
    while (draft->count < MAX_MEMBERS && (index = stretches_next_access(translation, index))) {
        const struct stretch_step *step = stretches_step(index);
        if (can_be_member(&translation->survey.effects[index], step) &&
            step->address.is_from_frame_pointer == draft->first.address.is_from_frame_pointer)
            return is_near(step->address, draft->first.address) && is_near(step->sp, draft->first.sp);
    }
    return false;
}

// The call comes with the last member.
static void add_member(struct translation *translation, const struct effect *effect, struct probe *probe) {
    int index = stretches_index_of(translation, effect);
    const struct stretch_step *step = stretches_step(index);
    struct draft *draft = &drafts[step->address.is_from_frame_pointer];
    if (!draft->count) draft->first = *step;
    struct group_member last = {probe, step->address.offset - draft->first.address.offset,
                                step->sp.offset - draft->first.sp.offset};
    draft->members[draft->count++] = last;
    if (has_next_member(translation, index, draft)) return;
    for (struct group_member *member = draft->members; member < draft->members + draft->count; member++) {
        member->offset -= last.offset;
        member->sp_offset -= last.sp_offset;
    }
    IR_CALL(translation->out, NULL, groups_record, effect->address,
            ir_pointer(groups_get(draft->members, draft->count)), translation_sp(translation));
    draft->count = 0;
}

// The loader's relocating and clearing is how variables get their first values, and no use of them.
static void instrument_access(struct translation *translation, uint32_t access_site,
                              const struct effect *effect) {
    uint32_t function = translation->range.function;
    if (modules_is_loader(function)) return;
    if (ACCESS_SITES[access_site].kind == ACCESS_GLOBAL) {
        probes_record_implied(effect->address->Iex.Const.con->Ico.U64, access_site);
        return;
    }
    const struct function_homes *homes = homes_of_function(function);
    bool has_homes = homes->list.first < homes->list.end;
    if (ACCESS_SITES[access_site].kind == ACCESS_STACK && !has_homes) return;
    int index = stretches_index_of(translation, effect);
    struct probe *probe = probes_get(access_site);
    probe->moves_stack = moves_stack(translation->in, index);
    if (has_homes && !homes->is_realigned && can_be_member(effect, stretches_step(index)))
        add_member(translation, effect, probe);
    else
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
    .begin_superblock = stretches_begin,
    .on_prefix = probes_imply_prefix,
    .on_resume = frames_resume,
    .instrument_access = instrument_access,
    .on_kernel_access = on_kernel_access,
    .on_module = homes_note_module,
    .on_site_typed = homes_forget_site,
};
