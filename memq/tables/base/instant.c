#include "memq/tables/base/instant.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/basic_blocks.h"

struct instant instant;

static uint64_t epoch = 1;

// The clock is written when the program's code stops, which a kill does not wait for.
static uint64_t instructions_executed(void) {
    if (!instant.is_torn) return NOW->clock;
    uint64_t sum = 0;
    for (uint32_t id = 1; id < BASIC_BLOCK_COUNT; id++)
        sum += EXECUTIONS[id] * BASIC_BLOCKS[id].instruction_count;
    return sum;
}

void instant_begin(const struct instant *next, bool has_changed) {
    instant = *next;
    instant.now = instructions_executed();
    epoch += has_changed;
}

const char *run_state_name(enum run_state state) {
    static const char *const states[] = {"running", "exited", "signalled", "killed", "exec"};
    return state == RUN_RUNNING && RUN->gate.paused ? "paused" : states[state];
}

uint64_t instant_epoch(void) { return epoch; }

bool derived_is_ready(const struct derived *derived) {
    return __atomic_load_n(&derived->epoch, __ATOMIC_ACQUIRE) == epoch;
}

static void empty(struct derived *derived) {
    derived->release(derived->data);
    memset(derived->data, 0, derived->size);
    __atomic_store_n(&derived->epoch, 0, __ATOMIC_RELAXED);
}

const void *derived_get(struct derived *derived, struct picoql_scan *scan) {
    if (derived_is_ready(derived)) return derived->data;
    pthread_mutex_lock(&derived->lock);
    if (!derived_is_ready(derived)) {
        empty(derived);
        if (derived->build(derived->data, scan))
            __atomic_store_n(&derived->epoch, epoch, __ATOMIC_RELEASE);
        else
            empty(derived);
    }
    bool is_ready = derived_is_ready(derived);
    pthread_mutex_unlock(&derived->lock);
    if (!is_ready && scan && !picoql_scan_stopped(scan))
        picoql_scan_fail(scan, "the server is out of memory");
    return is_ready ? derived->data : NULL;
}
