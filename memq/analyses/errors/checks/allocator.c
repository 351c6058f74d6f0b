#include "memq/analyses/errors/checks/allocator.h"

#include "memq/analyses/errors/memory/guarded_heap.h"
#include "memq/analyses/errors/memory/registers.h"
#include "memq/analyses/errors/report/report.h"
#include "memq/options/recorder.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/code.h"
#include "memq/recording/code/stacks.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/sites.h"
#include "memq/tool/code/interception.h"
#include "memq/tool/heap/heap.h"

static bool checks_families;

// Of the allocator functions that a stack begins with, the one that the program called.
static const struct function *called_allocator(const struct stack *stack) {
    const struct function *called = &FUNCTIONS[LOCATIONS[stack->locations[0]].function];
    for (uint32_t depth = 1; depth < stack->depth; depth++) {
        const struct function *caller = &FUNCTIONS[LOCATIONS[stack->locations[depth]].function];
        if (!caller->allocator.id) break;
        called = caller;
    }
    return called;
}

static unsigned family_of(const struct function *function) {
    return allocator_functions[function->allocator.id].traits & IS_OPERATOR;
}

// Where the compiler inlined one of the program's own operators, that looks like malloc or free. A block's
// site tells which function made it, so no block need remember that.
static bool is_mismatch(const struct object *block, uint32_t location) {
    const struct function *maker = called_allocator(&STACKS[SITES[block->site_id].stack]);
    const struct function *freer = &FUNCTIONS[LOCATIONS[location].function];
    bool may_be_inlined = interception_has_own_functions();
    if (may_be_inlined) freer = called_allocator(&STACKS[calls_backtrace(location)]);
    if (family_of(maker) == family_of(freer) || !interception_knows_families()) return false;
    return !may_be_inlined || (family_of(maker) && family_of(freer));
}

static struct object *block_to_free(uint64_t address, uint32_t location) {
    struct object *block = heap_block_at(address);
    if (unlikely(!block || (checks_families && is_mismatch(block, location))))
        report_fault(&(struct fault){block ? FAULT_MISMATCH : FAULT_FREE, location, address, .size = 0});
    return block;
}

static uint64_t reallocate(uint64_t address, uint64_t size, uint64_t alignment, uint32_t location) {
    struct object *block = block_to_free(address, location);
    return block ? guarded_reallocate(block, size, alignment, location) : 0;
}

static void release(uint64_t address, uint32_t location) {
    struct object *block = block_to_free(address, location);
    if (block) guarded_free(block, location);
}

const struct allocator *allocator_checked(void) {
    static const struct allocator allocator = {guarded_allocate, reallocate, release};
    checks_families = recorder_option("show-mismatched-frees").number;
    return &allocator;
}

static bool is_size(const struct allocator_function *function, unsigned index) {
    return function->operation <= OP_REALLOCATE && VG_(strchr)("sn", function->arguments[index]);
}

// By the names that Memcheck's suppressions have.
static void report_fishy(const struct allocator_function *function, unsigned index, uint32_t location) {
    const HChar *name = function->traits & IS_ARRAY             ? "__builtin_vec_new"
                        : function->traits & IS_NEW             ? "__builtin_new"
                        : VG_(strchr)(function->arguments, 'a') ? "memalign"
                                                                : function->symbol;
    HChar parameter[128];
    VG_(snprintf)
    (parameter, sizeof parameter, "%s(%s)", name, function->arguments[index] == 'n' ? "nmemb" : "size");
    report_fault(
        &(struct fault){FAULT_FISHY_SIZE, location, .size = guest_argument(index), .parameter = parameter});
}

// A call that fails is passed on to the real function, which may call another of these.
static void check_arguments(const struct allocator_function *function, uint32_t location) {
    const struct stack *stack = &STACKS[calls_backtrace(location)];
    if (called_allocator(stack) != &FUNCTIONS[LOCATIONS[location].function] &&
        !interception_has_own_functions())
        return;
    ThreadId tid = VG_(get_running_tid)();
    for (unsigned i = 0; function->arguments[i]; i++) {
        struct fault fault = {FAULT_BRANCH, .location = location};
        int size = function->arguments[i] == 'f' ? sizeof(int) : sizeof(size_t);
        if (function->arguments[i] != '_' &&
            registers_find_undefined(tid, guest_argument_offset(i), size, &fault.origin)) {
            registers_define(tid, guest_argument_offset(i), size);
            report_fault(&fault);
        }
    }
    unsigned i = 0;
    while (function->arguments[i] && !(is_size(function, i) && (int64_t)guest_argument(i) < 0)) i++;
    if (function->arguments[i]) report_fishy(function, i, location);
}

void allocator_instrument_check(struct translation *translation) {
    IRSB *out = translation->out;
    const struct allocator_function *function =
        &allocator_functions[modules_role_at(translation->replaced).id];
    if (!FUNCTIONS[translation->range.function].allocator.id) return;
    IRExpr *suspect = ir_constant(0);
    for (unsigned i = 0; function->arguments[i]; i++) {
        if (function->arguments[i] == '_') continue;
        suspect =
            ir_binary(out, Iop_Or64, suspect, ir_register(out, UNDEFINED_BITS + guest_argument_offset(i)));
        if (is_size(function, i))
            suspect = ir_binary(out, Iop_Or64, suspect,
                                ir_binary(out, Iop_Shr64, ir_register(out, guest_argument_offset(i)),
                                          IRExpr_Const(IRConst_U8(63))));
    }
    IR_CALL(out, ir_unary(out, Iop_CmpNEZ64, suspect), check_arguments, ir_pointer(function),
            ir_constant(code_location(translation->address, translation->range.function, false)));
    addStmtToIRSB(out, IRStmt_Put(UNDEFINED_BITS + GUEST_RESULT, ir_constant(0)));
}
