#include "memq/tool/instrument/instrument.h"

#include "memq/arch/codegen.h"
#include "memq/process/gate.h"
#include "memq/process/link.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/write/accounting.h"
#include "memq/recording/accesses/write/basic_blocks.h"
#include "memq/recording/accesses/write/record.h"
#include "memq/recording/heap/address_map.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/instrument/fallback.h"
#include "memq/tool/instrument/interpreter_loop.h"
#include "memq/tool/instrument/pool_functions.h"
#include "memq/tool/instrument/stamps.h"
#include "memq/tool/instrument/transfers.h"
#include "memq/tool/instrument/watches.h"
#include "memq/tool/traces/watchpoints.h"
#include "memq/tool/valgrind/core_private.h"

enum { KERNEL_ACCESS_SITES = DIRECTIONS, BBS_PER_HINT = 512 };

// A basic block in the making: the statements [start, end) of a superblock.
struct bb_draft {
    Int start, end;
    struct basic_block shape;
    uint8_t *lengths;
    struct access_site *access_sites;
};

// A fault is rare, and so not worth the counter that another block would cost.
static bool is_real_exit(const IRStmt *statement) {
    if (statement->tag != Ist_Exit) return false;
    IRJumpKind kind = statement->Ist.Exit.jk;
    return kind != Ijk_SigSEGV && kind != Ijk_SigBUS && kind != Ijk_SigFPE && kind != Ijk_SigFPE_IntDiv;
}

// Other exits warn of what is not emulated, or try an atomic instruction again.
static bool is_branch(const IRStmt *exit, uint64_t address) {
    return exit->Ist.Exit.jk == Ijk_Boring && exit->Ist.Exit.dst->Ico.U64 != address;
}

static struct access_site access_site_of(const struct effect *effect) {
    struct access_site access_site = {.size = effect->size, .mode = effect->mode, .kind = ACCESS_DYNAMIC};
    if (effect->guard) {
        access_site.kind = ACCESS_GUARDED;
    } else if (effect->is_stack_relative) {
        access_site.kind = ACCESS_STACK;
    } else if (effect->address->tag == Iex_Const) {
        uint64_t address = effect->address->Iex.Const.con->Ico.U64;
        const struct object *object = address_map_innermost(address);
        if (object && object->kind == OBJECT_GLOBAL && !(object->flags & OBJECT_IS_HOST) &&
            address + effect->size <= object->end) {
            access_site.kind = ACCESS_GLOBAL;
            access_site.object_id = object->id;
        }
    }
    return access_site;
}

static void add_access_site(struct bb_draft *draft, struct access_site access_site) {
    access_site.instruction = draft->shape.instruction_count - (draft->shape.instruction_count > 0);
    draft->access_sites[draft->shape.access_site_count++] = access_site;
}

// False if the instruction cannot join the basic block.
static bool add_instruction(const struct translation *translation, struct bb_draft *draft, const IRStmt *mark,
                            uint64_t *next_address) {
    struct basic_block *shape = &draft->shape;
    uint64_t address = mark->Ist.IMark.addr;
    if (!shape->instruction_count && !shape->access_site_count)
        shape->address = address;
    else if (address != *next_address || address >= translation->range.end || !shape->instruction_count)
        return false;
    draft->lengths[shape->instruction_count++] = mark->Ist.IMark.len;
    *next_address = address + mark->Ist.IMark.len;
    return true;
}

static void find_end(const struct translation *translation, struct bb_draft *draft) {
    const IRSB *in = translation->in;
    uint64_t mark_address = 0, next_address = 0;
    draft->shape =
        (struct basic_block){.address = translation->address, .function = translation->range.function};
    for (draft->end = draft->start; draft->end < in->stmts_used; draft->end++) {
        const IRStmt *statement = in->stmts[draft->end];
        const struct effect *effect = &translation->survey.effects[draft->end];
        if (is_real_exit(statement)) {
            draft->shape.runs_on = !is_branch(statement, mark_address);
            return;
        }
        if (statement->tag == Ist_IMark) mark_address = statement->Ist.IMark.addr;
        if (statement->tag == Ist_IMark && !add_instruction(translation, draft, statement, &next_address))
            return;
        if (effect->address) add_access_site(draft, access_site_of(effect));
    }
    draft->shape.runs_on = in->jumpkind == Ijk_Boring && in->next->tag == Iex_Const &&
                           in->next->Iex.Const.con->Ico.U64 == next_address;
    if (in->jumpkind != Ijk_Sys_syscall) return;
    add_access_site(draft, (struct access_site){.kind = ACCESS_KERNEL, .mode = MODE_READ});
    add_access_site(draft, (struct access_site){.kind = ACCESS_KERNEL, .mode = MODE_WRITE});
}

static void copy_statement(struct translation *translation, Int index) {
    IRStmt *statement = translation->in->stmts[index];
    if (statement->tag == Ist_IMark) translation->address = statement->Ist.IMark.addr;
    // GDB stops at marks, and has had its chance at the one where a fallback begins.
    if (statement->tag == Ist_IMark && translation->fallback_of.bb && !translation->instruction.bb &&
        watchpoints_are_possible)
        return;
    if (statement->tag == Ist_Put && statement->Ist.Put.offset == GUEST_SP)
        transfers_set_stack_pointer(translation, statement, &translation->survey.effects[index]);
    else if (!core_is_needless(statement) && statement->tag != Ist_AbiHint && statement->tag != Ist_NoOp)
        addStmtToIRSB(translation->out, statement);
}

static void emit_count(struct translation *translation, uint32_t bb) {
    IRSB *out = translation->out;
    ir_store(out, &EXECUTIONS[bb], ir_binary(out, Iop_Add64, ir_load(out, &EXECUTIONS[bb]), ir_constant(1)));
    if (ACCOUNTING->uses_dirty_flags)
        ir_store(out, &DIRTY_FLAGS[bb / BBS_PER_DIRTY_FLAG], IRExpr_Const(IRConst_U8(1)));
    if (!BASIC_BLOCKS[bb].instruction_count) return;
    IRExpr *elapsed = ir_constant(BASIC_BLOCKS[bb].instruction_count);
    translation->clock = ir_binary(out, Iop_Add64, translation_clock(translation), elapsed);
    ir_set_slot(out, SLOT_CLOCK, translation->clock);
}

// Returns whether an analysis records the statement's access itself.
static bool emit_statement(struct translation *translation, Int index, uint32_t access_site) {
    bool is_recorded = false;
    interpreter_loop_instrument_store(translation, index);
    for (const struct analysis_hooks **each = translation->analyses; *each; each++)
        if ((*each)->before_statement)
            is_recorded |= (*each)->before_statement(translation, index, access_site);
    if (translation->has_watches)
        watches_instrument(translation, index, copy_statement);
    else
        copy_statement(translation, index);
    ANALYSES_CALL_EACH(translation->analyses, after_statement, translation, index);
    return is_recorded;
}

// VEX may put a load off until after a call that declares no writes. That saves a register, but a load that
// faults and is tried again would be recorded twice.
static void emit_record(struct translation *translation, const struct access_site *access_site,
                        IRExpr *address) {
    _Static_assert(offsetof(struct window, width) == offsetof(struct counted_range, width) &&
                       offsetof(struct window, hits) == offsetof(struct counted_range, hits),
                   "a window begins as a counted range");
    struct window *window = &WINDOWS[access_site->window];
    IRDirty *call =
        ir_call(translation->out, NULL, RANGE_HELPER, access_record,
                mkIRExprVec_3(address, ir_pointer(window), ir_pointer(access_handler_for(access_site))));
    if (!core_faults_are_precise()) return;
    call->mFx = Ifx_Modify;
    call->mAddr = ir_pointer(window);
    call->mSize = sizeof *window;
}

// Returns its id, or 0 if it has nothing to count.
static uint32_t emit_basic_block(struct translation *translation, const struct bb_draft *draft) {
    bool is_empty = !draft->shape.instruction_count && !draft->shape.access_site_count;
    uint32_t bb = is_empty ? 0 : basic_blocks_intern(&draft->shape, draft->lengths, draft->access_sites);
    uint32_t access_site = BASIC_BLOCKS[bb].first_access_site, instruction = 0;
    for (Int i = draft->start; i < draft->end; i++) {
        struct effect *effect = &translation->survey.effects[i];
        bool is_recorded = emit_statement(translation, i, effect->address ? access_site : 0);
        if (translation->in->stmts[i]->tag == Ist_IMark) {
            bool is_first = !translation->instruction.bb;
            translation->instruction = (struct instruction_id){bb, instruction};
            if (translation->range.pauses && translation->has_entry && is_first)
                transfers_leave_if_outdated(translation);
            if (translation->lacks_sleepers && is_first) transfers_leave_if_counting(translation);
            ANALYSES_CALL_EACH(translation->analyses, instrument_instruction, translation, bb, instruction);
            instruction++;
        }
        if (!effect->address) continue;
        if (effect->needs_aligning)
            effect->address =
                ir_binary(translation->out, Iop_And64, effect->address, ir_constant(-effect->size));
        if (ACCESS_SITES[access_site].kind == ACCESS_DYNAMIC) {
            if (!is_recorded) emit_record(translation, &ACCESS_SITES[access_site], effect->address);
        } else if (ACCESS_SITES[access_site].kind == ACCESS_GUARDED) {
            IR_CALL(translation->out, effect->guard, access_record_guarded, effect->address,
                    ir_constant(access_site));
        } else {
            stamps_instrument(translation, translation->in->stmts[i], effect);
        }
        if (effect->mode & MODE_WRITE) pool_functions_instrument_store(translation, effect);
        ANALYSES_CALL_EACH(translation->analyses, instrument_access, translation, access_site, effect);
        access_site++;
    }
    if (is_empty) return 0;
    emit_count(translation, bb);
    if (access_site < BASIC_BLOCKS[bb].first_access_site + BASIC_BLOCKS[bb].access_site_count)
        ir_set_slot(translation->out, SLOT_KERNEL_ACCESS_SITE, ir_constant(access_site));
    return bb;
}

static void instrument_from(struct translation *translation, Int first) {
    const IRSB *in = translation->in;
    struct bb_draft draft = {
        .lengths = LibVEX_Alloc(in->stmts_used),
        .access_sites = LibVEX_Alloc((in->stmts_used + KERNEL_ACCESS_SITES) * sizeof(struct access_site)),
        .start = first,
    };
    unsigned instruction_count = translation->fallback_of.index;
    uint32_t bb = 0;
    if (translation->fallback_of.bb)
        addStmtToIRSB(translation->out, IRStmt_Put(GUEST_IP, ir_constant(in->stmts[first]->Ist.IMark.addr)));
    if (instruction_count) emit_count(translation, fallback_prefix(translation->fallback_of));
    transfers_begin(translation, in->stmts[first]->Ist.IMark.addr);
    ANALYSES_CALL_EACH(translation->analyses, begin_superblock, translation);
    for (;;) {
        find_end(translation, &draft);
        uint32_t counted = emit_basic_block(translation, &draft);
        if (counted) bb = counted;
        instruction_count += draft.shape.instruction_count;
        if (draft.end == in->stmts_used) break;
        IRStmt *last = in->stmts[draft.end];
        draft.start = draft.end + (last->tag == Ist_Exit);
        if (last->tag == Ist_Exit) {
            ANALYSES_CALL_EACH(translation->analyses, instrument_exit, translation, bb, last);
            transfers_side_exit(translation, last);
        } else if (last->Ist.IMark.addr >= translation->range.end) {
            transfers_fall_through(translation, last->Ist.IMark.addr);
        }
    }
    ANALYSES_CALL_EACH(translation->analyses, instrument_exit, translation, bb, NULL);
    transfers_end(translation, instruction_count);
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word) {
    (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    struct translation translation = {
        .in = in, .out = deepCopyIRSBExceptStmts(in), .tid = closure->tid, .survey = survey_superblock(in)};
    if (closure->nraddr & CORE_ALIAS)
        translation.fallback_of = fallback_instruction(closure->nraddr);
    else if (closure->nraddr != closure->readdr)
        translation.replaced = closure->nraddr;
    translation.lacks_sleepers = analyses_may_sleep() && !translation.fallback_of.bb;
    translation.analyses = translation.lacks_sleepers ? analyses_sleepless : analyses_on;

    // Before the first instruction comes Valgrind's check for self-modifying code.
    Int first = 0;
    for (; first < in->stmts_used && in->stmts[first]->tag != Ist_IMark; first++)
        copy_statement(&translation, first);
    if (first == in->stmts_used) return translation.out;

    gate_enter();
    translation.has_watches = watches_are_needed();
    uint32_t hints_due = BASIC_BLOCK_COUNT / BBS_PER_HINT;
    instrument_from(&translation, first);
    if (BASIC_BLOCK_COUNT / BBS_PER_HINT > hints_due) link_tell(LINK_CODE);
    gate_leave();
    return translation.out;
}

void instrument_revise(void) {
    if (accounting_wants_dirty_flags()) {
        accounting_charge();
        ACCOUNTING->uses_dirty_flags = true;
        core_outdate_translations();
    }
    core_discard_outdated_translations();
}
