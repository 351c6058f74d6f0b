#include "memq/tables/base/snapshot.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/basic_blocks.h"

// The clock is written when the program's code stops, which a kill does not wait for.
static uint64_t instructions_executed(const struct snapshot *snapshot) {
    if (!snapshot->is_torn || run_is_native()) return NOW->clock;
    uint64_t sum = 0;
    for (uint32_t id = 1; id < BASIC_BLOCK_COUNT; id++)
        sum += EXECUTIONS[id] * BASIC_BLOCKS[id].instruction_count;
    return sum;
}

void snapshot_begin(struct snapshot *snapshot, bool has_changed) {
    snapshot->now = instructions_executed(snapshot);
    snapshot->epoch += has_changed || !snapshot->epoch;
}

const char *run_state_name(enum run_state state) {
    static const char *const states[] = {"running", "exited", "signalled", "killed", "exec"};
    return state == RUN_RUNNING && RUN->gate.paused ? "paused" : states[state];
}

bool derived_is_ready(const struct derived *derived, const struct snapshot *snapshot) {
    return __atomic_load_n(&derived->epoch, __ATOMIC_ACQUIRE) == snapshot->epoch;
}

static void empty(struct derived *derived) {
    derived->release(derived->data);
    memset(derived->data, 0, derived->size);
    __atomic_store_n(&derived->epoch, 0, __ATOMIC_RELAXED);
}

const void *derived_get(struct derived *derived, const struct snapshot *snapshot, struct picoql_scan *scan) {
    if (derived_is_ready(derived, snapshot)) return derived->data;
    pthread_mutex_lock(&derived->lock);
    if (!derived_is_ready(derived, snapshot)) {
        empty(derived);
        if (derived->build(derived->data, snapshot, scan))
            __atomic_store_n(&derived->epoch, snapshot->epoch, __ATOMIC_RELEASE);
        else
            empty(derived);
    }
    bool is_ready = derived_is_ready(derived, snapshot);
    pthread_mutex_unlock(&derived->lock);
    if (!is_ready && scan && !picoql_scan_stopped(scan)) picoql_scan_fail(scan, OUT_OF_MEMORY);
    return is_ready ? derived->data : NULL;
}
