#include "memq/recording/accesses/write/accounting.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/write/record.h"
#include "memq/recording/accesses/write/windows.h"
#include "memq/recording/run/run.h"
#include "memq/recording/run/threads.h"

// Translating a block takes about as long as this many looks at its counter.
enum { SCANS_PER_TRANSLATION = 4000 };

struct uncharged {
    struct counts all, stack;
};

static void charge_bb(uint32_t id, struct uncharged *uncharged) {
    struct basic_block *bb = &BASIC_BLOCKS[id];
    uint64_t executions = EXECUTIONS[id] - bb->charged;
    if (!executions) return;
    bb->charged = EXECUTIONS[id];
    if (ACCOUNTING->is_counting_off) {
        bb->uncounted += executions;
        return;
    }
    const struct access_site *access_sites = &ACCESS_SITES[bb->first_access_site];
    for (const struct access_site *access_site = access_sites;
         access_site < access_sites + bb->access_site_count; access_site++) {
        if (access_site->kind > ACCESS_DYNAMIC) continue;
        counts_record(&uncharged->all, access_site->mode, executions, executions * access_site->size);
        if (access_site->kind == ACCESS_STACK)
            counts_record(&uncharged->stack, access_site->mode, executions, executions * access_site->size);
    }
}

static void charge_dirty(struct uncharged *uncharged) {
    uint32_t count = BASIC_BLOCK_COUNT;
    for (uint32_t flag = 0; flag * BBS_PER_DIRTY_FLAG < count; flag++) {
        if (flag % sizeof(uint64_t) == 0 && !*(const uint64_t *)&DIRTY_FLAGS[flag]) {
            flag += sizeof(uint64_t) - 1;
        } else if (DIRTY_FLAGS[flag]) {
            DIRTY_FLAGS[flag] = 0;
            for (uint32_t id = flag * BBS_PER_DIRTY_FLAG;
                 id < min_u64(count, (flag + 1) * BBS_PER_DIRTY_FLAG); id++)
                charge_bb(id, uncharged);
        }
    }
}

void accounting_charge(void) {
    if (ACCOUNTING->charged_at == NOW->clock) return;
    struct uncharged uncharged = {0};
    if (ACCOUNTING->uses_dirty_flags) {
        charge_dirty(&uncharged);
    } else {
        for (uint32_t id = 1, count = BASIC_BLOCK_COUNT; id < count; id++) charge_bb(id, &uncharged);
        ACCOUNTING->full_scans++;
    }
    struct thread *thread = &THREADS[NOW->thread];
    thread->instructions += NOW->clock - ACCOUNTING->charged_at;
    counts_add(&thread->counts, &uncharged.all);
    counts_add(&thread->stack_counts, &uncharged.stack);
    counts_add(&ACCOUNTING->charged, &uncharged.all);
    ACCOUNTING->charged_at = NOW->clock;
}

bool accounting_wants_dirty_flags(void) {
    return !ACCOUNTING->uses_dirty_flags && ACCOUNTING->full_scans > SCANS_PER_TRANSLATION;
}

void accounting_add(enum access_mode mode, uint64_t size) {
    if (ACCOUNTING->is_counting_off) return;
    counts_record(&THREADS[NOW->thread].counts, mode, 1, size);
    counts_record(&ACCOUNTING->charged, mode, 1, size);
}

void accounting_set_counting(bool is_on) {
    accounting_charge();
    windows_close_all();
    ACCOUNTING->is_counting_off = !is_on;
    if (!is_on) RUN->notices |= NOTICE_COUNTING_WAS_OFF;
    access_counting_changed();
}
