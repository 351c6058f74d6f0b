#include "memq/tool/instrument/allocators.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/code/write/code.h"
#include "memq/tool/code/interception.h"
#include "memq/tool/heap/allocator.h"
#include "memq/tool/heap/observer.h"

static void emit_replacement(struct translation *translation, uint32_t location) {
    IRSB *out = translation->out;
    union allocator_entry entry = {.location = location, .role = modules_role_at(translation->replaced)};
    IRExpr *first = ir_register(out, guest_argument_offset(0)),
           *second = ir_register(out, guest_argument_offset(1));
    IRDirty *call = IR_CALL(out, NULL, allocator_handler_for(entry.role), first, second,
                            ir_constant(entry.word), translation_clock(translation));
    IRExpr *result = ir_result(out, call);
    IRExpr *is_declined = ir_binary(out, Iop_CmpEQ64, result, ir_constant(ALLOCATOR_DECLINED));
    ir_set_slot(out, SLOT_PENDING_CALL,
                ir_constant(code_location(translation->address, translation->range.function, true)));
    addStmtToIRSB(out, IRStmt_Exit(is_declined, Ijk_NoRedir, IRConst_U64(translation->replaced), GUEST_IP));
    addStmtToIRSB(out, IRStmt_Put(GUEST_RESULT, result));
}

static void observe(union allocator_entry entry, uint64_t clock) {
    NOW->clock = clock;
    struct allocator_call call = allocator_call_read(entry.role, entry.location);
    observer_enter(&call);
}

void allocators_instrument_entry(struct translation *translation) {
    struct allocator_role role = modules_role_at(translation->address);
    uint32_t location = code_location(translation->address, translation->range.function, false);
    union allocator_entry entry = {.location = location, .role = role};
    if (role.vendor == VENDOR_STUB && translation->replaced)
        emit_replacement(translation, location);
    else if (role.id && role.vendor != VENDOR_RUNTIME && role.vendor != VENDOR_STUB &&
             !interception_replaces(role, translation->address))
        IR_CALL(translation->out, NULL, observe, ir_constant(entry.word), translation_clock(translation));
}

void allocators_instrument_return(struct translation *translation) {
    if (!interception_watches_returns()) return;
    IRSB *out = translation->out;
    IRExpr *is_awaited =
        ir_binary(out, Iop_CmpEQ64, translation_sp(translation), ir_slot(out, SLOT_OBSERVED_SP));
    IR_CALL(out, is_awaited, observer_return, ir_register(out, GUEST_RESULT), translation_clock(translation));
}
