#include "memq/tool/interception.h"

#include "memq/tool/allocator.h"
#include "memq/tool/core_private.h"
#include "memq/tool/instrument.h"
#include "memq/tool/observer.h"

static uint64_t stubs[ALLOCATOR_COUNT];
static bool has_own_functions, has_shared_functions, watches_returns;

// Whether --soname-synonyms=somalloc=PATTERN names the module at `address`; or without the option,
// `otherwise`.
static bool is_chosen(uint64_t address, bool otherwise) {
    static const HChar key[] = "somalloc=";
    const HChar *synonyms = core_soname_synonyms(), *found = synonyms ? VG_(strstr)(synonyms, key) : NULL;
    if (!found) return otherwise;
    HChar *pattern = VG_(strdup)("memq.interception", found + sizeof key - 1);
    pattern[VG_(strcspn)(pattern, ",")] = '\0';
    const DebugInfo *module = VG_(find_DebugInfo)(VG_(current_DiEpoch)(), address);
    bool matches = module && VG_(string_match)(pattern, VG_(DebugInfo_get_soname)(module));
    VG_(free)(pattern);
    return matches;
}

static bool is_replaced(struct allocator_role role, uint64_t address) {
    if (!role.id || role.vendor == VENDOR_STUB) return false;
    if (role.vendor == VENDOR_RUNTIME)
        return !(allocator_functions[role.id].traits & IS_OPERATOR && has_own_functions);
    return is_chosen(address, role.vendor != VENDOR_PROGRAM);
}

void interception_add(struct allocator_role role, uint64_t address) {
    if (role.vendor == VENDOR_STUB) stubs[role.id] = address;
    if (role.vendor == VENDOR_STUB || role.vendor == VENDOR_RUNTIME) return;
    has_shared_functions |= role.is_shared;
    // Valgrind may not have read the module's name yet, and so any choice may leave the function to run.
    has_own_functions |= role.vendor == VENDOR_PROGRAM || core_soname_synonyms();
    if (!watches_returns) instrument_outdate();
    watches_returns = true;
}

uint64_t interception_redirect(uint64_t address) {
    struct allocator_role role = modules_role_at(address);
    return stubs[role.id] && is_replaced(role, address) ? stubs[role.id] : address;
}

uint64_t interception_stub(enum allocator_id id) { return stubs[id]; }

bool interception_has_own_functions(void) { return has_own_functions; }

bool interception_knows_families(void) { return !has_shared_functions; }

static void emit_replacement(struct translation *translation, uint32_t location) {
    IRSB *out = translation->out;
    union allocator_entry entry = {.location = location, .role = modules_role_at(translation->replaced)};
    IRExpr *first = ir_register(out, amd64_argument(0)), *second = ir_register(out, amd64_argument(1));
    IRDirty *call = IR_CALL(out, NULL, allocator_handler_for(entry.role), first, second,
                            ir_constant(entry.word), translation_clock(translation));
    IRExpr *result = IRExpr_RdTmp(call->tmp = newIRTemp(out->tyenv, Ity_I64));
    IRExpr *is_declined = ir_binary(out, Iop_CmpEQ64, result, ir_constant(ALLOCATOR_DECLINED));
    ir_set_slot(out, SLOT_NOTE,
                ir_constant(code_location(translation->address, translation->place.function, true)));
    addStmtToIRSB(out, IRStmt_Exit(is_declined, Ijk_NoRedir, IRConst_U64(translation->replaced), GUEST_IP));
    addStmtToIRSB(out, IRStmt_Put(GUEST_RESULT, result));
}

static void observe(union allocator_entry entry, uint64_t clock) {
    PROFILE->clock = clock;
    struct allocator_call call = allocator_call_read(entry.role, entry.location);
    observer_enter(&call);
}

void interception_instrument_entry(struct translation *translation) {
    struct allocator_role role = modules_role_at(translation->address);
    uint32_t location = code_location(translation->address, translation->place.function, false);
    union allocator_entry entry = {.location = location, .role = role};
    if (role.vendor == VENDOR_STUB && translation->replaced)
        emit_replacement(translation, location);
    else if (role.id && role.vendor != VENDOR_RUNTIME && role.vendor != VENDOR_STUB &&
             !is_replaced(role, translation->address))
        IR_CALL(translation->out, NULL, observe, ir_constant(entry.word), translation_clock(translation));
}

void interception_instrument_return(struct translation *translation) {
    if (!watches_returns) return;
    IRSB *out = translation->out;
    IRExpr *is_awaited =
        ir_binary(out, Iop_CmpEQ64, translation_sp(translation), ir_slot(out, SLOT_OBSERVED_SP));
    IR_CALL(out, is_awaited, observer_return, ir_register(out, GUEST_RESULT), translation_clock(translation));
}
