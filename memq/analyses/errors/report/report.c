#include "memq/analyses/errors/report/report.h"

#include "memq/analyses/errors/memory/blocks.h"
#include "memq/analyses/errors/memory/origins.h"
#include "memq/analyses/errors/report/log.h"
#include "memq/options/recorder.h"
#include "memq/process/gate.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/stacks.h"
#include "memq/recording/run/threads.h"
#include "memq/tool/pools/pool_calls.h"
#include "memq/tool/process/interrupts.h"
#include "memq/tool/process/options.h"
#include "memq/tool/valgrind/guest.h"

static struct map entries;        // of the log, by a hash of all that a suppression can match
static struct map rows;           // their addresses, by kind, stack and parameter
static struct map muting_levels;  // by thread
static bool reports_undefined;

void report_init(void) {
    reports_undefined = recorder_option("undef-value-errors").number;
    log_init();
}

void report_note_request(const uint64_t *words) {
    if (words[0] != VG_USERREQ__CHANGE_ERR_DISABLEMENT) return;
    uint64_t *level = map_at(&muting_levels, NOW->thread);
    if (*level || words[1] == 1) *level += words[1];
}

static enum error_kind kind_of(const struct fault *fault) {
    static const enum error_kind kinds[FAULT_TYPES] = {
        [FAULT_READ] = ERROR_INVALID_READ,
        [FAULT_WRITE] = ERROR_INVALID_WRITE,
        [FAULT_JUMP] = ERROR_INVALID_READ,
        [FAULT_KERNEL_READ] = ERROR_INVALID_READ,
        [FAULT_KERNEL_WRITE] = ERROR_INVALID_WRITE,
        [FAULT_FREE] = ERROR_INVALID_FREE,
        [FAULT_MISMATCH] = ERROR_MISMATCHED_FREE,
        [FAULT_POOL] = ERROR_INVALID_FREE,
        [FAULT_OVERLAP] = ERROR_OVERLAP,
        [FAULT_FISHY_SIZE] = ERROR_FISHY_SIZE,
        [FAULT_CHECKED_INACCESSIBLE] = ERROR_CLIENT_CHECK,
        [FAULT_CHECKED_UNDEFINED] = ERROR_CLIENT_CHECK,
        [FAULT_BRANCH] = ERROR_UNDEFINED_BRANCH,
        [FAULT_ADDRESS] = ERROR_UNDEFINED_ADDRESS,
        [FAULT_KERNEL_ARGUMENT] = ERROR_UNDEFINED_SYSCALL,
        [FAULT_KERNEL_BUFFER] = ERROR_UNDEFINED_SYSCALL,
    };
    if (fault->type > FAULT_FREE) return kinds[fault->type];
    struct error_block freed = blocks_freed_at(fault->address);
    if (fault->type == FAULT_FREE)
        return freed.id && freed.address == fault->address ? ERROR_DOUBLE_FREE : ERROR_INVALID_FREE;
    return freed.size ? ERROR_USE_AFTER_FREE : kinds[fault->type];
}

static uint64_t with_parameter(uint64_t hash, const struct fault *fault) {
    for (const char *letter = fault->parameter; letter && *letter; letter++) hash = hash_mix(hash, *letter);
    return hash | 1ULL << 63;
}

static uint64_t row_key(const struct fault *fault, enum error_kind kind, uint32_t stack) {
    return with_parameter((uint64_t)stack << 8 | kind, fault);
}

// A recursion has many stacks, and matching is slow. Errors that can get no row go by their innermost calls.
static const struct log_entry *entry_for(const struct fault *fault, uint32_t stack, bool has_row) {
    uint64_t hash = hash_mix(hash_mix(0, fault->type), has_row ? stack : 0);
    if (fault_is_access(fault)) hash = hash_mix(hash, min_u64(fault->size, UINT8_MAX));
    for (uint32_t i = 0; !has_row && i < min_u64(STACKS[stack].depth, STACK_EXACT_DEPTH); i++)
        hash = hash_mix(hash, STACKS[stack].locations[i]);
    uint64_t *entry = map_at(&entries, with_parameter(hash, fault));
    if (!*entry) *entry = (uint64_t)log_prepare(fault, stack);
    return (const struct log_entry *)*entry;
}

static struct error_row *add_row(const struct fault *fault, enum error_kind kind, uint32_t stack) {
    // While the program's code runs, the clock is in the thread's register.
    NOW->clock = max_u64(NOW->clock, guest_slot(VG_(get_running_tid)(), SLOT_CLOCK));
    struct error_row *row = &ERRORS->rows[ERRORS->row_count];
    *row = (struct error_row){
        .count = 1,
        .at = NOW->clock,
        .address = fault->address,
        .has_address = fault_has_address(fault),
        .size = fault->size,
        .parameter = fault->parameter ? arena_text(fault->parameter, VG_(strlen)(fault->parameter)) : NULL,
        .origin = origins_decode(fault->origin),
        .stack = stack,
        .thread_id = NOW->thread,
        .kind = kind,
    };
    if (row->has_address) row->block = blocks_nearest(fault->address);
    *map_at(&rows, row_key(fault, kind, stack)) = (uint64_t)row;
    ERRORS->rows_of_kind[kind]++;
    publish_fence();
    ERRORS->row_count++;
    return row;
}

static void pause_once(enum error_kind kind, uint32_t location) {
    if (!options.pause_event || !VG_STREQ(options.pause_event, "error")) return;
    options.pause_event = NULL;
    guest_publish_registers(VG_(get_running_tid)());
    THREADS[NOW->thread].address = LOCATIONS[location].address;
    HChar where[64];
    VG_(snprintf)(where, sizeof where, "at the first error, %s", error_kind_name(kind));
    gate_pause(where);
}

void report_fault(const struct fault *fault) {
    if (map_get(&muting_levels, NOW->thread) ||
        (fault->type >= FAULT_CHECKED_UNDEFINED && !reports_undefined))
        return;
    if (fault->type <= FAULT_KERNEL_WRITE && pool_calls_may_access(fault->address, fault->size)) return;
    enum error_kind kind = kind_of(fault);
    uint32_t stack = calls_backtrace(fault->location);
    struct error_row *row = (struct error_row *)map_get(&rows, row_key(fault, kind, stack));
    bool has_row = row || ERRORS->rows_of_kind[kind] < MAX_ROWS_PER_KIND;
    const struct log_entry *entry = entry_for(fault, stack, has_row);
    if (entry->is_suppressed) {
        ERRORS->suppressed++;
        log_count(entry);
        return;
    }
    if (row)
        row->count++;
    else if (has_row)
        add_row(fault, kind, stack);
    else
        ERRORS->dropped[kind]++;
    log_count(entry);
    pause_once(kind, fault->location);
}
