#include "memq/tool/instrument/transfers.h"

#include "memq/process/gate.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/calls/write/calls.h"
#include "memq/recording/calls/write/switches.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/run/run.h"
#include "memq/tool/analysis/counting.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/instrument/allocators.h"
#include "memq/tool/instrument/fallback.h"
#include "memq/tool/instrument/interpreter_loop.h"
#include "memq/tool/instrument/pool_functions.h"
#include "memq/tool/process/interrupts.h"
#include "memq/tool/valgrind/core_private.h"

bool transfers_call_original;

static uint64_t is_outdated_by_pause;

static uint32_t here(const struct translation *translation, bool is_jump) {
    return code_location(translation->address, translation->range.function, is_jump);
}

static void emit_enter(struct translation *translation, IRExpr *guard, uint32_t function, IRExpr *pending) {
    IR_CALL(translation->out, guard, calls_enter, ir_pointer(&FUNCTIONS[function]),
            translation_sp(translation), pending, translation_clock(translation));
    translation->generation = NULL;
}

static void set_pending_call(struct translation *translation, uint64_t pending) {
    ir_set_slot(translation->out, SLOT_PENDING_CALL, ir_constant(pending));
}

static void pause_once(uint64_t clock) {
    is_outdated_by_pause = false;
    if (!(RUN->notices & NOTICE_PAUSE_PENDING)) return;
    RUN->notices &= ~NOTICE_PAUSE_PENDING;
    NOW->clock = clock;
    guest_publish_registers(VG_(get_running_tid)());
    HChar where[256];
    VG_(snprintf)(where, sizeof where, "at %s", RUN->settings.pause_function);
    unsigned discard_count = core_discard_count();
    gate_pause(where);
    is_outdated_by_pause = core_discard_count() != discard_count;
    counting_review();
}

// Where the jump through the stub's slot leads just now, or 0.
static uint64_t destination_of_stub(const struct translation *translation) {
    for (int i = 0; i < translation->in->stmts_used; i++) {
        const IRExpr *address = translation->survey.effects[i].address;
        uint64_t slot = address && address->tag == Iex_Const ? address->Iex.Const.con->Ico.U64 : 0;
        if (slot && VG_(am_is_valid_for_client)(slot, sizeof slot, VKI_PROT_READ))
            return *(const uint64_t *)slot;
    }
    return 0;
}

// When a program that is not position-independent takes a function's address, its own stub stands for that
// function, and the libraries' stubs lead to it. A call tells only the last stub its target.
static uint32_t plain_stub(const struct translation *translation) {
    uint32_t stub = modules_stub_at(translation->address);
    uint64_t destination = destination_of_stub(translation);
    struct code_range next = modules_target_at(destination, 0);
    if (next.is_stub && next.end != translation->range.end)
        FUNCTIONS[stub].target = modules_stub_at(destination);
    return stub;
}

// The stubs that lead to the dynamic linker push their arguments for it. They share one record.
static uint32_t stub_function(const struct translation *translation) {
    struct calls *calls = CALLS;
    if (!translation->survey.has_store) return plain_stub(translation);
    if (!calls->binding_stub) calls->binding_stub = modules_stub_at(translation->address);
    return calls->binding_stub;
}

// An analysis may look at the frames in the middle of a function.
static bool is_leaf(const struct translation *translation) {
    const struct code_range *range = &translation->range;
    return translation->survey.is_whole_call && !translation->survey.has_variable_drop &&
           translation->survey.end <= range->end && !range->pauses && !FUNCTIONS[range->function].toggles &&
           !*translation->analyses && !translation->has_watches;
}

void transfers_begin(struct translation *translation, uint64_t address) {
    uint32_t pending = guest_slot(translation->tid, SLOT_PENDING_CALL);
    struct code_range *range = &translation->range;
    translation->address = address;
    *range = modules_code_at(address, pending && !LOCATIONS[pending].is_jump);
    if (translation->fallback_of.bb) {  // The first translation has seen to the entry.
        range->function = BASIC_BLOCKS[translation->fallback_of.bb].function;
        translation->has_deepened = true;
        return;
    }
    if (range->is_stub) range->function = stub_function(translation);
    if (!range->is_entry) return;

    bool is_allocator = FUNCTIONS[range->function].allocator.id;
    translation->has_entry = true;
    FUNCTIONS[range->function].prologue_bytes = translation->survey.stack_drop;
    if (is_leaf(translation) && !is_allocator && !FUNCTIONS[range->function].pool_role) {
        translation->leaf_sp = translation_sp(translation);
        return;
    }
    emit_enter(translation, NULL, range->function, ir_slot(translation->out, SLOT_PENDING_CALL));
    set_pending_call(translation, 0);
    if (FUNCTIONS[range->function].toggles)
        IR_CALL(translation->out, NULL, counting_enter, ir_pointer(&FUNCTIONS[range->function]),
                translation_clock(translation));
    if (range->pauses) IR_CALL(translation->out, NULL, pause_once, translation_clock(translation));
    const HChar *name = "";
    VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &name);
    if (VG_STREQ(name, "exit"))
        ir_call(translation->out, NULL, "exit", guest_note_exit_call, mkIRExprVec_0());
    interpreter_loop_instrument_entry(translation);
    ANALYSES_CALL_EACH(translation->analyses, instrument_entry, translation);
    if (is_allocator) allocators_instrument_entry(translation);
    if (FUNCTIONS[range->function].pool_role) pool_functions_instrument_entry(translation);
}

void transfers_leave_if_outdated(struct translation *translation) {
    IRSB *out = translation->out;
    fallback_emit_exit(translation, ir_unary(out, Iop_CmpNEZ64, ir_load(out, &is_outdated_by_pause)));
}

// The fallback expects an open frame, which a leaf has put off.
void transfers_leave_if_counting(struct translation *translation) {
    IRExpr *is_on = ir_unary(translation->out, Iop_CmpNEZ64, ir_load(translation->out, &counting_is_on));
    if (translation->leaf_sp)
        emit_enter(translation, is_on, translation->range.function,
                   ir_slot(translation->out, SLOT_PENDING_CALL));
    fallback_emit_exit(translation, is_on);
}

void transfers_fall_through(struct translation *translation, uint64_t address) {
    if (translation->range.is_stub) return;
    struct code_range range = modules_code_at(address, false);
    if (range.is_stub) return;
    if (range.function != translation->range.function)
        emit_enter(translation, NULL, range.function, ir_constant(here(translation, true)));
    translation->range = range;
}

// Returns whether it set the pending call.
static bool emit_direct(struct translation *translation, IRExpr *guard, uint64_t address, bool is_jump) {
    const struct code_range *from = &translation->range;
    struct code_range to = modules_target_at(address, is_jump ? from->function : 0);
    if (from->is_stub || (is_jump && (to.function == from->function || to.is_orphan))) return false;
    if (to.is_entry || to.is_stub || (!to.is_described && !is_jump)) {
        set_pending_call(translation, here(translation, is_jump));
        return true;
    }
    // Nothing in the middle of a function would take a pending call.
    if (to.is_described && to.function != from->function && !from->is_orphan)
        emit_enter(translation, guard, to.function, ir_constant(here(translation, is_jump)));
    return false;
}

// A call needs no check, since its callee's entry goes deeper still, and an entry allows for its prologue.
static void emit_depth_check(struct translation *translation) {
    if (!translation->has_deepened || (translation->has_entry && !translation->survey.has_variable_drop))
        return;
    translation->has_deepened = false;
    IRSB *out = translation->out;
    IRExpr *sp = translation_sp(translation);
    IR_CALL(out, ir_binary(out, Iop_CmpLT64U, sp, ir_load(out, &CALLS->lowest)), calls_deepen, sp);
}

void transfers_side_exit(struct translation *translation, IRStmt *exit) {
    bool is_pending = false;
    if (exit->Ist.Exit.jk == Ijk_Boring) {
        emit_depth_check(translation);
        is_pending = emit_direct(translation, exit->Ist.Exit.guard, exit->Ist.Exit.dst->Ico.U64, true);
    }
    addStmtToIRSB(translation->out, exit);
    if (is_pending) set_pending_call(translation, 0);
}

void transfers_set_stack_pointer(struct translation *translation, IRStmt *put, const struct effect *effect) {
    IRExpr *sp = put->Ist.Put.data;
    if (typeOfIRExpr(translation->out->tyenv, sp) != Ity_I64) sp = NULL;
    if (effect->may_raise_stack) emit_depth_check(translation);
    translation->has_deepened |= effect->may_deepen_stack;
    if (effect->switches_stack && sp) {
        bool leaves = translation->in->next->tag != Iex_Const && translation->in->jumpkind != Ijk_Call;
        void *follow = leaves ? switches_stack_pointer_set : switches_stack_pointer_moved;
        IR_CALL(translation->out, NULL, follow, translation_sp(translation), sp,
                translation_clock(translation));
        translation->has_switched_stack = true;
        translation->generation = NULL;
    }
    addStmtToIRSB(translation->out, put);
    translation->sp = sp;
}

static void after_switch_and_jump(uint64_t target, uint64_t sp, uint64_t clock) {
    // The unwinder pops the return address of the last call that it ends. The dynamic linker's frame has to
    // last until its callee's entry.
    if (CALLS->top->kind != FRAME_BINDER) calls_unwind(sp, clock);
    if (!switches_stack_is_unused()) return;
    struct code_range range = modules_target_at(target, 0);
    if (range.function && !range.is_entry) switches_landed_in(&FUNCTIONS[range.function], sp, clock);
}

static void end_stub(struct translation *translation, unsigned instruction_count) {
    IRSB *out = translation->out;
    uint64_t each = PENDING_STUB_INSTRUCTION;
    if (translation->survey.has_store)
        each += PENDING_BINDING_INSTRUCTION;
    else
        ir_store(out, &CALLS->stub, ir_constant(translation->range.function));
    IRExpr *added = ir_constant(instruction_count * each);
    ir_set_slot(out, SLOT_PENDING_CALL, ir_binary(out, Iop_Add64, ir_slot(out, SLOT_PENDING_CALL), added));
}

// A function of --toggle-collect ends by a return, or with a switch of stacks, which may also resume one.
static void follow_toggles(struct translation *translation) {
    IRSB *out = translation->out;
    IRExpr *has_ended = NULL;
    if (!translation->has_switched_stack) {
        if (translation->in->jumpkind != Ijk_Ret) return;
        IRExpr *depth = IRExpr_Load(Iend_LE, Ity_I64, ir_load(out, (const uint64_t *)&counting_toggle_depth));
        has_ended = ir_binary(out, Iop_CmpEQ64, ir_assign(out, depth), ir_constant(0));
    }
    IR_CALL(out, has_ended, counting_follow_frames, translation_clock(translation));
}

void transfers_end(struct translation *translation, unsigned instruction_count) {
    IRJumpKind kind = translation->in->jumpkind;
    IRExpr *next = translation->in->next;
    bool may_have_left =
        translation->has_switched_stack || FUNCTIONS[translation->range.function].leaves_its_frame;
    if (may_have_left && next->tag != Iex_Const)
        IR_CALL(translation->out, NULL, calls_land, translation_clock(translation));
    if (translation->has_switched_stack && kind == Ijk_Boring && next->tag != Iex_Const)
        IR_CALL(translation->out, NULL, after_switch_and_jump, next, translation_sp(translation),
                translation_clock(translation));
    interpreter_loop_instrument_end(translation);
    if (kind == Ijk_NoRedir)
        ir_store(translation->out, &transfers_call_original, IRExpr_Const(IRConst_U8(1)));
    if (kind == Ijk_Ret) allocators_instrument_return(translation);
    if (kind == Ijk_Ret) pool_functions_instrument_return(translation);
    if (translation->range.is_stub) {
        end_stub(translation, instruction_count);
    } else if (translation->leaf_sp) {
        IR_CALL(translation->out, NULL, calls_enter_and_return,
                ir_pointer(&FUNCTIONS[translation->range.function]), translation->leaf_sp,
                ir_slot(translation->out, SLOT_PENDING_CALL), translation_clock(translation),
                ir_constant(instruction_count));
        set_pending_call(translation, 0);
    } else if (kind == Ijk_Ret) {
        set_pending_call(translation, 0);
        IR_CALL(translation->out, NULL, calls_return, translation_sp(translation),
                translation_clock(translation));
    } else if (kind == Ijk_Call || kind == Ijk_Boring || kind == Ijk_NoRedir) {
        bool is_jump = kind == Ijk_Boring;
        if (is_jump) emit_depth_check(translation);
        if (next->tag == Iex_Const)
            emit_direct(translation, NULL, next->Iex.Const.con->Ico.U64, is_jump);
        else
            set_pending_call(translation, here(translation, is_jump));
    } else if (kind == Ijk_ClientReq || kind == Ijk_Sys_syscall) {
        emit_depth_check(translation);
        ir_set_slot(translation->out, SLOT_REQUEST, ir_constant(here(translation, false)));
    }
    if (RUN->settings.toggle_pattern_count) follow_toggles(translation);
}
