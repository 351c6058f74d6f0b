// --collect=errors: misuse of the heap.
#include "memq/tool/analysis/hooks.h"
#include "memq/analyses/errors/blocks.h"
#include "memq/analyses/errors/checks.h"
#include "memq/analyses/errors/frees.h"
#include "memq/analyses/errors/log.h"
#include "memq/analyses/errors/strings.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/heap/heap.h"
#include "memq/tool/valgrind/error_manager.h"

enum { RED_ZONE = 32 };

static void *init(void) {
    allocator_replace(frees_allocator(recorder_option("show-mismatched-frees").number), RED_ZONE);
    blocks_init(VG_(malloc_effective_client_redzone_size)(), recorder_option("freelist-vol").number);
    checks_init(recorder_option("undef-value-errors").number);
    log_init();
    HEAP->own_allocator.may_hide_bugs = true;
    return arena_allocate(sizeof(struct errors_state));
}

const struct analysis_hooks errors_hooks = {
    .pause_event = "error",
    .on_chosen = error_manager_register,
    .init = init,
    .instrument_instruction = strings_instrument_entry,
    .instrument_exit = strings_instrument_return,
    .check_access = checks_instrument,
    .check_kernel_buffer = checks_kernel_buffer,
};
