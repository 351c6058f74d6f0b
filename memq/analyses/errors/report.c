#include "memq/analyses/errors/report.h"

#include "memq/analyses/errors/blocks.h"
#include "memq/analyses/errors/log.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/stacks.h"
#include "memq/tool/process/gate.h"
#include "memq/tool/process/options.h"
#include "memq/tool/valgrind/guest.h"

enum verdict { UNJUDGED, SUPPRESSED, KEPT };

static struct map verdicts;  // by a hash of all that a suppression can match
static struct map rows;      // their addresses, by kind and stack

static uint64_t row_key(enum error_kind kind, uint32_t stack) { return (uint64_t)stack << 8 | kind; }

// A recursion has many stacks, and matching is slow. Errors that can get no row go by their innermost calls.
static bool is_suppressed(const struct fault *fault, uint32_t stack, bool has_room) {
    uint64_t hash = hash_mix(0, row_key(fault->kind, has_room ? stack : 0));
    for (uint32_t i = 0; !has_room && i < min_u64(STACKS[stack].depth, STACK_EXACT_DEPTH); i++)
        hash = hash_mix(hash, STACKS[stack].locations[i]);
    for (const char *letter = fault->parameter; letter && *letter; letter++) hash = hash_mix(hash, *letter);
    uint64_t *verdict = map_at(&verdicts, hash | 1ULL << 63);
    if (*verdict == UNJUDGED) *verdict = log_is_suppressed(fault, stack) ? SUPPRESSED : KEPT;
    return *verdict == SUPPRESSED;
}

static struct error_row *add_row(const struct fault *fault, uint32_t stack) {
    // While the program's code runs, the clock is in the thread's register.
    NOW->clock = max_u64(NOW->clock, guest_slot(VG_(get_running_tid)(), SLOT_CLOCK));
    struct error_row *row = &ERRORS->rows[ERRORS->row_count];
    *row = (struct error_row){
        .count = 1,
        .at = NOW->clock,
        .address = fault->address,
        .size = fault->size,
        .parameter = fault->parameter ? arena_text(fault->parameter, VG_(strlen)(fault->parameter)) : NULL,
        .block = blocks_nearest(fault->address),
        .stack = stack,
        .thread_id = NOW->thread,
        .kind = fault->kind,
    };
    *map_at(&rows, row_key(fault->kind, stack)) = (uint64_t)row;
    ERRORS->rows_of_kind[fault->kind]++;
    publish_fence();
    ERRORS->row_count++;
    return row;
}

static void pause_once(const struct error_row *row) {
    if (!options.pause_event || !VG_STREQ(options.pause_event, "error")) return;
    options.pause_event = NULL;
    guest_publish_registers(VG_(get_running_tid)());
    HChar where[64];
    VG_(snprintf)(where, sizeof where, "at the first error, %s", error_kind_name(row->kind));
    gate_pause(where);
}

void report_fault(const struct fault *fault) {
    uint32_t stack = calls_backtrace(fault->location);
    struct error_row *row = (struct error_row *)map_get(&rows, row_key(fault->kind, stack));
    bool has_room = row || ERRORS->rows_of_kind[fault->kind] < MAX_ROWS_PER_KIND;
    if (is_suppressed(fault, stack, has_room)) {
        ERRORS->suppressed++;
    } else if (row) {
        row->count++;
    } else if (!has_room) {
        ERRORS->dropped[fault->kind]++;
    } else {
        row = add_row(fault, stack);
        log_error(fault, row);
        pause_once(row);
    }
}
