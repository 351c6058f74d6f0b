#include "memq/tool/pools/pool_calls.h"

#include "memq/arch/arch.h"
#include "memq/options/pool_declaration.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/heap/write/pools.h"
#include "memq/recording/run/run.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/pools/declared_blocks.h"
#include "memq/tool/valgrind/guest.h"

struct open_call {
    // longjmp or an exception can end a call unseen, so its frame is the proof that it is open.
    uint64_t stack_serial, depth, opened_in;
    uint64_t return_sp;
    uint32_t location, stack;
    uint8_t role;
    struct block_request request;
};

static struct thread_calls {
    XArray *open;
    struct stores stores;  // since the outermost was entered
} * *by_tid, *running;

static struct pool_declaration declarations[MAX_POOL_FUNCTIONS];

uint64_t pool_calls_awaited_sp;

void pool_calls_init(void) {
    struct run_settings *settings = &RUN->settings;
    for (const struct option_value *each = NULL; (each = recorder_option_next("pool-fn", each));) {
        if (settings->pool_function_count == MAX_POOL_FUNCTIONS) {
            VG_(fmsg)("--pool-fn may be given at most %d times.\n", MAX_POOL_FUNCTIONS);
            VG_(exit)(1);
        }
        if (!by_tid) {
            by_tid = VG_(calloc)("memq.pools", VG_N_THREADS, sizeof(void *));
            settings->pool_functions = arena_allocate(MAX_POOL_FUNCTIONS * sizeof(struct pool_function));
        }
        struct pool_declaration *declaration = &declarations[settings->pool_function_count];
        pool_declaration_parse(each->text, declaration);
        struct pool_word name = declaration->name, variable = declaration->variable;
        settings->pool_functions[settings->pool_function_count++] = (struct pool_function){
            .name = arena_text(name.start, name.length),
            .variable = variable.length ? arena_text(variable.start, variable.length) : NULL};
    }
}

static bool is_open(const struct open_call *call) {
    const struct frame *frames = CALLS->running->frames;
    return call->stack_serial == CALLS->running->serial && frames + call->depth <= CALLS->top &&
           frames[call->depth].opened_in == call->opened_in;
}

static struct open_call *last_call(void) {
    Word count = VG_(sizeXA)(running->open);
    return count ? VG_(indexXA)(running->open, count - 1) : NULL;
}

// A signal's handler has a shadow stack of its own, and leaves the calls that it interrupted open.
static bool is_interrupted(const struct open_call *call) {
    for (const struct shadow_stack *below = CALLS->running->interrupted; below; below = below->interrupted)
        if (below->serial == call->stack_serial) return true;
    return false;
}

// Drops the calls that are over, and returns the innermost of the rest, or NULL.
static struct open_call *innermost(void) {
    struct open_call *call;
    while ((call = last_call()) && !is_open(call) && !is_interrupted(call)) VG_(dropTailXA)(running->open, 1);
    pool_calls_awaited_sp = call ? call->return_sp : 0;
    return call && is_open(call) ? call : NULL;
}

void pool_calls_resume(void) {
    if (!by_tid) return;
    struct thread_calls **calls = &by_tid[VG_(get_running_tid)()];
    if (!*calls) {
        *calls = VG_(calloc)("memq.pools", 1, sizeof **calls);
        (*calls)->open = VG_(newXA)(VG_(malloc), "memq.pools", VG_(free), sizeof(struct open_call));
    }
    running = *calls;
    pool_calls_awaited_sp = last_call() ? last_call()->return_sp : 0;
}

static uint64_t argument(const struct pool_declaration *declaration, enum pool_argument which,
                         uint64_t absent) {
    return declaration->positions[which] ? guest_argument(declaration->positions[which] - 1) : absent;
}

// A function that is given no pool has one of its own, but leaves a block that it reallocates where it was.
static uint64_t pool_of_call(uint8_t role, struct object *old) {
    const struct pool_declaration *declaration = &declarations[role - 1];
    uint64_t variable = RUN->settings.pool_functions[role - 1].variable_address;
    if (variable && guest_can_access(variable, sizeof variable, VKI_PROT_READ))
        return pools_declared(*(const uint64_t *)variable);
    if (declaration->positions[POOL_ARGUMENT_POOL])
        return pools_declared(argument(declaration, POOL_ARGUMENT_POOL, 0));
    return old ? pools_name_of(old) : pools_declared(USER_ADDRESS_LIMIT + role);
}

static struct block_request read_request(uint8_t role, uint64_t address, struct object *old) {
    const struct pool_declaration *declaration = &declarations[role - 1];
    uint64_t size = argument(declaration, POOL_ARGUMENT_SIZE, declaration->fixed_size);
    if (__builtin_mul_overflow(size, argument(declaration, POOL_ARGUMENT_COUNT, 1), &size)) size = UINT64_MAX;
    return (struct block_request){.pool = pool_of_call(role, old),
                                  .size = size,
                                  .old_address = address,
                                  .old_id = old ? old->id : 0,
                                  .kept_bytes = address ? min_u64(size, old ? old->size : size) : 0,
                                  .last_id = HEAP->last_object_id,
                                  .is_zeroed = declaration->is_zeroed};
}

// An analysis takes the place of a change to a pool from where a client request would leave it.
static void set_place(uint32_t location) { guest_set_slot(VG_(get_running_tid)(), SLOT_REQUEST, location); }

static void begin(struct open_call *call, const struct open_call *outer) {
    const struct pool_declaration *declaration = &declarations[call->role - 1];
    struct pool_function *function = &RUN->settings.pool_functions[call->role - 1];
    uint64_t address = argument(declaration, POOL_ARGUMENT_PTR, 0);
    function->calls++;
    if (outer && outer->request.old_address == address && !outer->stack) address = 0;  // That one freed it.
    struct object *old = declared_blocks_at(address);
    call->request = read_request(call->role, address, old);
    if (address && !old) {
        function->unknown_blocks++;
        ANALYSES_CALL(on_unknown_pool_block, address, call->location);
    }
    set_place(call->location);
    if (pool_declaration_allocates(declaration))
        call->stack = calls_backtrace(call->location);
    else if (old)
        pools_end(event_now(), old);
    else
        call->request.old_address = argument(declaration, POOL_ARGUMENT_PTR, 0);
}

void pool_calls_enter(uint64_t location, uint64_t clock) {
    const struct frame *frame = CALLS->top;
    const struct open_call *outer = innermost();
    struct open_call call = {.stack_serial = CALLS->running->serial,
                             .depth = frame - CALLS->running->frames,
                             .opened_in = frame->opened_in,
                             .return_sp = frame->sp + RETURN_ADDRESS_BYTES,
                             .location = location,
                             .role = FUNCTIONS[LOCATIONS[location].function].pool_role};
    if (outer && outer->depth == call.depth) return;  // A loop has jumped back to the entry.
    NOW->clock = clock;
    if (!outer) running->stores.count = 0;
    if (call.role != POOL_ROLE_HELPER) begin(&call, outer);
    VG_(addToXA)(running->open, &call);
    pool_calls_awaited_sp = call.return_sp;
}

void pool_calls_note_store(uint64_t address, uint64_t size) {
    if (innermost()) stores_add(&running->stores, (struct span){address, address + size});
}

static void finish(const struct open_call *call, uint64_t result) {
    const struct pool_declaration *declaration = &declarations[call->role - 1];
    const struct block_request *request = &call->request;
    struct heap_event event = {NOW->clock, NOW->thread, call->stack};
    set_place(call->location);
    if (!pool_declaration_allocates(declaration)) {
        if (!declaration->positions[POOL_ARGUMENT_PTR]) pools_destroy(event, request->pool);
    } else if (result) {
        if (!declared_blocks_add(event, *request, result, &running->stores))
            RUN->settings.pool_functions[call->role - 1].bad_results++;
    } else if (!request->size) {
        struct object *old = declared_blocks_at(request->old_address);
        if (old && old->id == request->old_id) pools_end(event, old);
    }
}

// After tail calls, one return ends several.
void pool_calls_return(uint64_t result, uint64_t clock) {
    uint64_t sp = pool_calls_awaited_sp;
    NOW->clock = clock;
    for (const struct open_call *call; (call = innermost()) && call->return_sp == sp;) {
        if (call->role != POOL_ROLE_HELPER) finish(call, result);
        VG_(dropTailXA)(running->open, 1);
    }
}

bool pool_calls_may_access(uint64_t address, uint64_t size) {
    return running && innermost() &&
           ranges_first_overlap(&HEAP->freed_pool_memory, address, address + max_u64(size, 1));
}
