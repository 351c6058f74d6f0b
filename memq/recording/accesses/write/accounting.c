#include "memq/recording/accesses/write/accounting.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/write/record.h"
#include "memq/recording/run/run.h"
#include "memq/recording/run/threads.h"

// Translating a block takes about as long as this many looks at its counter.
enum { SCANS_PER_TRANSLATION = 4000 };

struct unsettled {
    struct counts all, stack;
};

static void settle_block(uint32_t id, struct unsettled *unsettled) {
    struct block *block = &BLOCKS[id];
    uint64_t executions = EXECUTIONS[id] - block->settled;
    if (!executions) return;
    block->settled = EXECUTIONS[id];
    if (TALLY->is_counting_off) {
        block->uncounted += executions;
        return;
    }
    const struct point *points = &POINTS[block->first_point];
    for (const struct point *point = points; point < points + block->point_count; point++) {
        if (point->kind > POINT_DYNAMIC) continue;
        counts_record(&unsettled->all, point->mode, executions, executions * point->size);
        if (point->kind == POINT_STACK)
            counts_record(&unsettled->stack, point->mode, executions, executions * point->size);
    }
}

static void settle_marked(struct unsettled *unsettled) {
    uint32_t count = BLOCK_COUNT;
    for (uint32_t card = 0; card * BLOCKS_PER_CARD < count; card++) {
        if (card % sizeof(uint64_t) == 0 && !*(const uint64_t *)&CARDS[card]) {
            card += sizeof(uint64_t) - 1;
        } else if (CARDS[card]) {
            CARDS[card] = 0;
            for (uint32_t id = card * BLOCKS_PER_CARD; id < min_u64(count, (card + 1) * BLOCKS_PER_CARD);
                 id++)
                settle_block(id, unsettled);
        }
    }
}

void tally_settle(void) {
    if (TALLY->settled_at == NOW->clock) return;
    struct unsettled unsettled = {0};
    if (TALLY->uses_cards) {
        settle_marked(&unsettled);
    } else {
        for (uint32_t id = 1, count = BLOCK_COUNT; id < count; id++) settle_block(id, &unsettled);
        TALLY->full_scans++;
    }
    struct thread *thread = &THREADS[NOW->thread];
    thread->instructions += NOW->clock - TALLY->settled_at;
    counts_add(&thread->counts, &unsettled.all);
    counts_add(&thread->stack_counts, &unsettled.stack);
    counts_add(&TALLY->settled, &unsettled.all);
    TALLY->settled_at = NOW->clock;
}

bool tally_wants_cards(void) { return !TALLY->uses_cards && TALLY->full_scans > SCANS_PER_TRANSLATION; }

void tally_add(enum access_mode mode, uint64_t size) {
    if (TALLY->is_counting_off) return;
    counts_record(&THREADS[NOW->thread].counts, mode, 1, size);
    counts_record(&TALLY->settled, mode, 1, size);
}

void tally_set_counting(bool is_on) {
    tally_settle();
    TALLY->is_counting_off = !is_on;
    if (!is_on) RUN->notices |= NOTICE_COUNTING_WAS_OFF;
    access_counting_changed();
}
