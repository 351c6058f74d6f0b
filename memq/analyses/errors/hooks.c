// --collect=errors: misuse of the heap. Its options have Memcheck's names and meanings.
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
#define MAX_QUARANTINE (1LL << 40)

static Long quarantine_bytes = 20000000;
static Bool shows_unwritten = True, shows_mismatches = True;

static Bool parse_option(const HChar *argument) {
    return VG_BINT_CLO(argument, "--freelist-vol", quarantine_bytes, 0, MAX_QUARANTINE) ||
           VG_BOOL_CLO(argument, "--undef-value-errors", shows_unwritten) ||
           VG_BOOL_CLO(argument, "--show-mismatched-frees", shows_mismatches);
}

static void *init(void) {
    allocator_replace(frees_allocator(shows_mismatches), RED_ZONE);
    blocks_init(VG_(malloc_effective_client_redzone_size)(), quarantine_bytes);
    checks_init(shows_unwritten);
    log_init();
    HEAP->own_allocator.may_hide_bugs = true;
    return arena_allocate(sizeof(struct errors_state));
}

const struct analysis_hooks errors_hooks = {
    .parse_option = parse_option,
    .usage = "    --freelist-vol=<bytes>    errors: how much freed memory is kept from reuse [20000000]\n"
             "    --undef-value-errors=no|yes  errors: report uses of unwritten bytes [yes]\n"
             "    --show-mismatched-frees=no|yes  errors: report such as a free of new's block [yes]\n",
    .pause_event = "error",
    .on_chosen = error_manager_register,
    .init = init,
    .instrument_instruction = strings_instrument_entry,
    .instrument_exit = strings_instrument_return,
    .check_access = checks_instrument,
    .check_kernel_buffer = checks_kernel_buffer,
};
