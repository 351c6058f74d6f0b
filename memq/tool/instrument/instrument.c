#include "memq/tool/instrument/instrument.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/write/accounting.h"
#include "memq/recording/accesses/write/basic_blocks.h"
#include "memq/recording/heap/address_map.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/instrument/stamps.h"
#include "memq/tool/instrument/transfers.h"
#include "memq/tool/process/gate.h"
#include "memq/tool/process/link.h"
#include "memq/tool/valgrind/core_private.h"

enum { KERNEL_POINTS = DIRECTIONS, BLOCKS_PER_HINT = 512 };

// The statements [start, end) of a superblock, which run together.
struct stretch {
    Int start, end;
    struct block shape;
    uint8_t *lengths;
    struct point *points;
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

static struct point point_of(const struct finding *finding) {
    struct point point = {.size = finding->size, .mode = finding->mode, .kind = POINT_DYNAMIC};
    if (finding->guard) {
        point.kind = POINT_GUARDED;
    } else if (finding->is_stack_relative) {
        point.kind = POINT_STACK;
    } else if (finding->address->tag == Iex_Const) {
        uint64_t address = finding->address->Iex.Const.con->Ico.U64;
        const struct object *object = address_map_innermost(address);
        if (object && object->kind == OBJECT_GLOBAL && !(object->flags & OBJECT_IS_HOST) &&
            address + finding->size <= object->end) {
            point.kind = POINT_GLOBAL;
            point.object_id = object->id;
        }
    }
    return point;
}

static void add_point(struct stretch *stretch, struct point point) {
    point.instruction = stretch->shape.instruction_count - (stretch->shape.instruction_count > 0);
    stretch->points[stretch->shape.point_count++] = point;
}

// False if the instruction cannot join the stretch.
static bool add_instruction(const struct translation *translation, struct stretch *stretch,
                            const IRStmt *mark, uint64_t *next_address) {
    struct block *shape = &stretch->shape;
    uint64_t address = mark->Ist.IMark.addr;
    if (!shape->instruction_count && !shape->point_count)
        shape->address = address;
    else if (address != *next_address || address >= translation->place.end || !shape->instruction_count)
        return false;
    stretch->lengths[shape->instruction_count++] = mark->Ist.IMark.len;
    *next_address = address + mark->Ist.IMark.len;
    return true;
}

static void find_end(const struct translation *translation, struct stretch *stretch) {
    const IRSB *in = translation->in;
    uint64_t instruction_address = 0, next_address = 0;
    stretch->shape = (struct block){.address = translation->address, .function = translation->place.function};
    for (stretch->end = stretch->start; stretch->end < in->stmts_used; stretch->end++) {
        const IRStmt *statement = in->stmts[stretch->end];
        const struct finding *finding = &translation->survey.findings[stretch->end];
        if (is_real_exit(statement)) {
            stretch->shape.runs_on = !is_branch(statement, instruction_address);
            return;
        }
        if (statement->tag == Ist_IMark) instruction_address = statement->Ist.IMark.addr;
        if (statement->tag == Ist_IMark && !add_instruction(translation, stretch, statement, &next_address))
            return;
        if (finding->address) add_point(stretch, point_of(finding));
    }
    stretch->shape.runs_on = in->jumpkind == Ijk_Boring && in->next->tag == Iex_Const &&
                             in->next->Iex.Const.con->Ico.U64 == next_address;
    if (in->jumpkind != Ijk_Sys_syscall) return;
    add_point(stretch, (struct point){.kind = POINT_KERNEL, .mode = MODE_READ});
    add_point(stretch, (struct point){.kind = POINT_KERNEL, .mode = MODE_WRITE});
}

static void copy_statement(struct translation *translation, Int index) {
    IRStmt *statement = translation->in->stmts[index];
    if (statement->tag == Ist_IMark) translation->address = statement->Ist.IMark.addr;
    if (statement->tag == Ist_Put && statement->Ist.Put.offset == GUEST_SP)
        transfers_set_stack_pointer(translation, statement, &translation->survey.findings[index]);
    else if (!core_is_load_anchor(statement) && statement->tag != Ist_AbiHint && statement->tag != Ist_NoOp)
        addStmtToIRSB(translation->out, statement);
}

static void emit_count(struct translation *translation, uint32_t block) {
    IRSB *out = translation->out;
    ir_store(out, &EXECUTIONS[block],
             ir_binary(out, Iop_Add64, ir_load(out, &EXECUTIONS[block]), ir_constant(1)));
    if (TALLY->uses_cards) ir_store(out, &CARDS[block / BLOCKS_PER_CARD], IRExpr_Const(IRConst_U8(1)));
    if (!BLOCKS[block].instruction_count) return;
    IRExpr *elapsed = ir_constant(BLOCKS[block].instruction_count);
    translation->clock = ir_binary(out, Iop_Add64, translation_clock(translation), elapsed);
    ir_set_slot(out, SLOT_CLOCK, translation->clock);
}

// Returns the handler for the point, if it is dynamic.
static access_handler *emit_checks(struct translation *translation, uint32_t point,
                                   const struct finding *finding) {
    access_handler *chosen = NULL;
    for (const struct analysis_hooks **each = analyses_on; *each && !chosen; each++)
        if ((*each)->check_access) chosen = (*each)->check_access(translation, point, finding);
    return chosen ? chosen : access_handler_for(&POINTS[point]);
}

// VEX may put a load off until after a call that declares no writes. That saves a register, but a load that
// faults and is tried again would be recorded twice.
static void emit_record(struct translation *translation, access_handler *handler, IRExpr *address,
                        struct window *window) {
    IRDirty *call = IR_CALL(translation->out, NULL, handler, address, ir_pointer(window));
    if (!core_faults_are_precise()) return;
    call->mFx = Ifx_Modify;
    call->mAddr = ir_pointer(window);
    call->mSize = sizeof *window;
}

// Returns the block, or 0 if the stretch has nothing to count.
static uint32_t emit_stretch(struct translation *translation, const struct stretch *stretch) {
    bool is_empty = !stretch->shape.instruction_count && !stretch->shape.point_count;
    uint32_t block = is_empty ? 0 : basic_blocks_intern(&stretch->shape, stretch->lengths, stretch->points);
    uint32_t point = BLOCKS[block].first_point, instruction = 0;
    for (Int i = stretch->start; i < stretch->end; i++) {
        struct finding *finding = &translation->survey.findings[i];
        copy_statement(translation, i);
        if (translation->in->stmts[i]->tag == Ist_IMark) {
            ANALYSES_CALL(instrument_instruction, translation, block, instruction);
            instruction++;
        }
        if (!finding->address) continue;
        if (finding->needs_aligning)
            finding->address =
                ir_binary(translation->out, Iop_And64, finding->address, ir_constant(-finding->size));
        if (POINTS[point].kind == POINT_DYNAMIC) {
            access_handler *handler = emit_checks(translation, point, finding);
            emit_record(translation, handler, finding->address, &WINDOWS[POINTS[point].window]);
        } else if (POINTS[point].kind == POINT_GUARDED) {
            emit_checks(translation, point, finding);
            IR_CALL(translation->out, finding->guard, access_record_guarded, finding->address,
                    ir_constant(point));
        } else {
            stamps_instrument(translation, translation->in->stmts[i], finding);
        }
        ANALYSES_CALL(instrument_access, translation, point, finding);
        point++;
    }
    if (is_empty) return 0;
    emit_count(translation, block);
    if (point < BLOCKS[block].first_point + BLOCKS[block].point_count)
        ir_set_slot(translation->out, SLOT_KERNEL_POINT, ir_constant(point));
    return block;
}

static void instrument_from(struct translation *translation, Int first) {
    const IRSB *in = translation->in;
    struct stretch stretch = {
        .lengths = LibVEX_Alloc(in->stmts_used),
        .points = LibVEX_Alloc((in->stmts_used + KERNEL_POINTS) * sizeof(struct point)),
        .start = first,
    };
    unsigned instruction_count = 0;
    uint32_t block = 0;
    transfers_begin(translation, in->stmts[first]->Ist.IMark.addr);
    for (;;) {
        find_end(translation, &stretch);
        uint32_t counted = emit_stretch(translation, &stretch);
        if (counted) block = counted;
        instruction_count += stretch.shape.instruction_count;
        if (stretch.end == in->stmts_used) break;
        IRStmt *last = in->stmts[stretch.end];
        stretch.start = stretch.end + (last->tag == Ist_Exit);
        if (last->tag == Ist_Exit) {
            ANALYSES_CALL(instrument_exit, translation, block, last);
            transfers_side_exit(translation, last);
        } else if (last->Ist.IMark.addr >= translation->place.end) {
            transfers_fall_through(translation, last->Ist.IMark.addr);
        }
    }
    ANALYSES_CALL(instrument_exit, translation, block, NULL);
    transfers_end(translation, instruction_count);
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word) {
    (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    struct translation translation = {
        .in = in, .out = deepCopyIRSBExceptStmts(in), .tid = closure->tid, .survey = survey_superblock(in)};
    if (closure->nraddr != closure->readdr) translation.replaced = closure->nraddr;

    // Before the first instruction comes Valgrind's check for self-modifying code.
    Int first = 0;
    for (; first < in->stmts_used && in->stmts[first]->tag != Ist_IMark; first++)
        copy_statement(&translation, first);
    if (first == in->stmts_used) return translation.out;

    gate_enter();
    uint32_t hints_due = BLOCK_COUNT / BLOCKS_PER_HINT;
    instrument_from(&translation, first);
    if (BLOCK_COUNT / BLOCKS_PER_HINT > hints_due) link_tell(LINK_CODE);
    gate_leave();
    return translation.out;
}

void instrument_revise(void) {
    if (tally_wants_cards()) {
        tally_settle();
        TALLY->uses_cards = true;
        core_outdate_translations();
    }
    core_discard_outdated_translations();
}
