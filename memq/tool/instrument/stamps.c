#include "memq/tool/instrument/stamps.h"

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/shadow/write/shadow.h"

enum { WORD = sizeof(uint64_t), MOST_INLINE_BYTES = 32 };

// stack_writes_entry, as IR.
static IRExpr *emit_entry(IRSB *out, IRExpr *address) {
    if (address->tag == Iex_Const) return ir_pointer(stack_writes_entry(address->Iex.Const.con->Ico.U64));
    IRExpr *step = ir_binary(out, Iop_Shr64, address, IRExpr_Const(IRConst_U8(STAMP_STEP_LOG2)));
    IRExpr *shift = ir_binary(out, Iop_Shl64, step, IRExpr_Const(IRConst_U8(STAMP_SHIFT_LOG2)));
    IRExpr *offset = ir_binary(out, Iop_And64, ir_binary(out, Iop_Add64, address, shift),
                               ir_constant(STAMP_TABLE_SIZE - WORD));
    return ir_binary(out, Iop_Add64, offset, ir_pointer(STACK_WRITES->stamps));
}

// The stores of a superblock mostly lie close together, so they share the work of finding an entry.
static IRExpr *entry_near(struct translation *translation, const struct effect *effect, int64_t *distance) {
    *distance = 0;
    if (!effect->has_stack_offset) return emit_entry(translation->out, effect->address);
    int64_t apart = effect->stack_offset - translation->stamp_offset;
    if (translation->stamp_entry && apart >= -STAMP_REACH && apart <= STAMP_REACH - MOST_INLINE_BYTES) {
        *distance = apart;
        return translation->stamp_entry;
    }
    translation->stamp_offset = effect->stack_offset;
    return translation->stamp_entry = emit_entry(translation->out, effect->address);
}

static void stamp(uint64_t address, uint64_t size) { stack_writes_stamp(address, size); }

// Nothing needs a stamp that cannot be a pointer to a block, or whose frame closes within the superblock.
static bool needs_stamp(const struct translation *translation, const IRStmt *statement,
                        const struct effect *effect) {
    bool is_constant = statement->tag == Ist_Store && statement->Ist.Store.data->tag == Iex_Const;
    return effect->mode & MODE_WRITE && effect->size >= WORD && !is_constant &&
           !(effect->is_stack_relative && translation->survey.is_whole_call);
}

void stamps_instrument(struct translation *translation, const IRStmt *statement,
                       const struct effect *effect) {
    IRSB *out = translation->out;
    if (!needs_stamp(translation, statement, effect)) return;
    if (effect->size > MOST_INLINE_BYTES || effect->stack_offset % WORD) {
        IR_CALL(out, NULL, stamp, effect->address, ir_constant(effect->size));
        return;
    }
    if (!translation->generation) translation->generation = ir_load(out, &STACK_WRITES->generation);
    int64_t distance;
    IRExpr *entry = entry_near(translation, effect, &distance);
    for (int done = 0; done < effect->size; done += WORD)
        addStmtToIRSB(out,
                      IRStmt_Store(Iend_LE, ir_binary(out, Iop_Add64, entry, ir_constant(distance + done)),
                                   translation->generation));
}
