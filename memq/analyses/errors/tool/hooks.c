// --collect=errors: invalid accesses, bad frees and uses of undefined values.
//
// Most code never meets an undefined bit, so a superblock first gets a fast translation that only tests for
// that. The full translation is its fallback.
#include "memq/tool/analysis/hooks.h"

#include "memq/analyses/errors/checks/accesses.h"
#include "memq/analyses/errors/checks/allocator.h"
#include "memq/analyses/errors/checks/kernel.h"
#include "memq/analyses/errors/checks/requests.h"
#include "memq/analyses/errors/checks/strings.h"
#include "memq/analyses/errors/instrument/bits.h"
#include "memq/analyses/errors/instrument/fast.h"
#include "memq/analyses/errors/instrument/full.h"
#include "memq/analyses/errors/leaks/leaks.h"
#include "memq/analyses/errors/memory/address_space.h"
#include "memq/analyses/errors/memory/bounds.h"
#include "memq/analyses/errors/memory/guarded_heap.h"
#include "memq/analyses/errors/memory/registers.h"
#include "memq/analyses/errors/memory/stack.h"
#include "memq/analyses/errors/report/monitor.h"
#include "memq/analyses/errors/report/report.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/validity/write/validity.h"
#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/error_manager.h"

// A longer superblock's full translation could outgrow VEX's buffers.
enum { RED_ZONE = 32, MAX_INSTRUCTIONS = 32 };

static bool is_fast, needs_guard;  // of the superblock that is being translated

static void *init(void) {
    validity_init();
    allocator_replace(allocator_checked(), RED_ZONE);
    guarded_init(VG_(malloc_effective_client_redzone_size)());
    address_space_follow();
    requests_follow_pools();
    kernel_check_arguments();
    accesses_check_init();
    bounds_init();
    stack_init();
    report_init();
    leaks_init();
    core_keep_loads_precise();
    VG_(clo_vex_control).guest_max_insns = min_u64(VG_(clo_vex_control).guest_max_insns, MAX_INSTRUCTIONS);
    HEAP->own_allocator.may_hide_bugs = true;
    return arena_allocate(sizeof(struct errors_state));
}

static void instrument_entry(struct translation *translation) {
    strings_instrument_entry(translation);
    if (translation->replaced) allocator_instrument_check(translation);
}

// Once an analysis may sleep, a fallback is the translation that wakes it.
static void begin_superblock(struct translation *translation) {
    bits_out = translation->out;
    needs_guard = is_fast = !analyses_may_sleep() && !translation->fallback_of.bb && fast_begin(translation);
    if (!is_fast) full_begin(translation);
}

static void instrument_instruction(struct translation *translation, uint32_t bb, unsigned index) {
    (void)bb, (void)index;
    if (needs_guard) fast_emit_guard(translation);
    needs_guard = false;
}

static bool before_statement(struct translation *translation, int index, uint32_t access_site) {
    if (is_fast) return fast_before_statement(translation, index, access_site);
    full_before_statement(translation, index);
    return false;
}

static bool may_leave_before(int index) { return is_fast && fast_may_leave_before(index); }

static void after_statement(struct translation *translation, int index) {
    if (!is_fast) full_after_statement(translation, index);
}

static void instrument_exit(struct translation *translation, uint32_t bb, const IRStmt *exit) {
    (void)bb;
    if (!is_fast) full_instrument_exit(translation, exit);
    if (exit) return;
    strings_instrument_return(translation);
    if (translation->in->jumpkind == Ijk_ClientReq)
        IR_CALL(translation->out, NULL, report_note_request, ir_register(translation->out, GUEST_REQUEST));
}

static bool on_request(const UWord *words, UWord *result) {
    return requests_check(words, result) || leaks_handle_request(words);
}

const struct analysis_hooks errors_hooks = {
    .pause_event = "error",
    .on_chosen = error_manager_register,
    .init = init,
    .instrument_entry = instrument_entry,
    .begin_superblock = begin_superblock,
    .instrument_instruction = instrument_instruction,
    .before_statement = before_statement,
    .after_statement = after_statement,
    .may_leave_before = may_leave_before,
    .instrument_exit = instrument_exit,
    .check_kernel_buffer = kernel_check_buffer,
    .check_jump_target = kernel_check_jump,
    .on_memory_written = validity_note_write,
    .on_registers_written = registers_define,
    .on_startup_mapping = address_space_set,
    .on_request = on_request,
    .on_monitor_command = monitor_run,
    .on_finish = leaks_finish,
    .on_unknown_pool_block = requests_check_declared_free,
    .on_thread_start = stack_begin_thread,
    .on_resume = registers_resume,
};
