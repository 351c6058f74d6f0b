#include "memq/tool/instrument/interpreter_loop.h"

#include "memq/recording/calls/write/interpreted.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/run/run.h"
#include "memq/tool/code/interpreter.h"

static bool is_loop(uint32_t id) {
    const struct running_interpreter *running = &RUN->interpreter;
    return running->module && FUNCTIONS[id].module == running->module &&
           FUNCTIONS[id].address == running->build.loop + MODULES[running->module].bias;
}

// A just-in-time compiler's code is in no file, and the loop calls it directly.
void interpreter_loop_instrument_entry(struct translation *translation) {
    uint32_t id = translation->range.function, pending = guest_slot(translation->tid, SLOT_PENDING_CALL);
    if (is_loop(id))
        IR_CALL(translation->out, NULL, interpreted_enter_loop,
                ir_register(translation->out, guest_argument_offset(0)));
    if (FUNCTIONS[id].kind != FUNCTION_ANONYMOUS || !is_loop(LOCATIONS[pending].function)) return;
    RUN->interpreter.has_compiled_code = true;
    // The frames that it is about to take over must close first.
    if (CALLS->top->kind == FRAME_INTERPRETED)
        interpreted_before_bytecode(guest_slot(translation->tid, SLOT_CLOCK));
}

// The loop goes from one bytecode to the next by a jump through a table.
void interpreter_loop_instrument_end(struct translation *translation) {
    if (!is_loop(translation->range.function) || !RUN->interpreter.build.has_known_layout) return;
    const IRSB *in = translation->in;
    if (in->jumpkind == Ijk_Call)
        IR_CALL(translation->out, NULL, interpreted_before_call, translation_clock(translation));
    else if (in->jumpkind == Ijk_Boring && in->next->tag != Iex_Const)
        IR_CALL(translation->out, NULL, interpreted_before_bytecode, translation_clock(translation));
}

void interpreter_loop_instrument_store(struct translation *translation, int index) {
    const IRStmt *statement = translation->in->stmts[index];
    uint32_t function = translation->range.function;
    if (statement->tag != Ist_Store || !RUN->interpreter.build.has_known_layout ||
        FUNCTIONS[function].module != RUN->interpreter.module || translation->leaf_sp ||
        translation->survey.effects[index].is_stack_relative)
        return;
    const IRExpr *value = statement->Ist.Store.data;
    if (value->tag == Iex_Const && value->Iex.Const.con->tag == Ico_U64 && value->Iex.Const.con->Ico.U64 == 1)
        IR_CALL(translation->out, NULL, interpreter_before_store, statement->Ist.Store.addr,
                ir_constant(code_location(translation->address, function, false)),
                translation_clock(translation));
}
