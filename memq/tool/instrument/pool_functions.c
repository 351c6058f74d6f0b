#include "memq/tool/instrument/pool_functions.h"

#include "memq/recording/code/write/code.h"
#include "memq/recording/run/run.h"
#include "memq/tool/pools/carving.h"
#include "memq/tool/pools/pool_calls.h"

void pool_functions_instrument_entry(struct translation *translation) {
    uint32_t location = code_location(translation->address, translation->range.function, false);
    IR_CALL(translation->out, NULL, pool_calls_enter, ir_constant(location), translation_clock(translation));
}

void pool_functions_instrument_store(struct translation *translation, const struct effect *effect) {
    if (!RUN->settings.pool_function_count || effect->is_stack_relative) return;
    IRSB *out = translation->out;
    IRExpr *guard = ir_binary(out, Iop_CmpNE64, ir_load(out, &pool_calls_awaited_sp), ir_constant(0));
    if (effect->guard) guard = ir_binary(out, Iop_And1, guard, effect->guard);
    IR_CALL(out, guard, pool_calls_note_store, effect->address, ir_constant(effect->size));
}

static void watch_for_carving(struct translation *translation) {
    uint32_t id = translation->range.function;
    const struct function *function = &FUNCTIONS[id];
    const HChar *name;
    if (function->kind != FUNCTION_NAMED || function->allocator.id || function->pool_role ||
        !translation->instruction.bb || modules_is_runtime(id) ||
        !VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), function->address, &name) ||
        !carving_is_suspect(name))
        return;
    IRSB *out = translation->out;
    IRExpr *returns = ir_load(out, &EXECUTIONS[translation->instruction.bb]);
    IR_CALL(out, ir_binary(out, Iop_CmpLT64U, returns, ir_constant(CARVING_WATCHED_RETURNS)),
            carving_note_return, ir_constant(id), ir_register(out, GUEST_RESULT));
}

void pool_functions_instrument_return(struct translation *translation) {
    watch_for_carving(translation);
    if (!RUN->settings.pool_function_count) return;
    IRSB *out = translation->out;
    IRExpr *is_awaited =
        ir_binary(out, Iop_CmpEQ64, translation_sp(translation), ir_load(out, &pool_calls_awaited_sp));
    IR_CALL(out, is_awaited, pool_calls_return, ir_register(out, GUEST_RESULT),
            translation_clock(translation));
}
