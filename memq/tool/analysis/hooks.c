#include "memq/tool/analysis/hooks.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/run/run.h"

#define DECLARE(name) extern const struct analysis_hooks name##_hooks;
#define ADDRESS(name) &name##_hooks,
MEMQ_ANALYSES(DECLARE)

static const struct analysis_hooks *const all[] = {MEMQ_ANALYSES(ADDRESS) NULL};
static UInt chosen, sleepers;

const struct analysis_hooks *analyses_on[ANALYSIS_COUNT + 1], *analyses_sleepless[ANALYSIS_COUNT + 1];

void analyses_choose(uint32_t bits) {
    for (enum analysis id = 0; all[id]; id++)
        if ((bits & ~chosen) >> id & 1 && all[id]->on_chosen) all[id]->on_chosen();
    chosen |= bits;
}

bool analyses_choose_by_event(const HChar *event) {
    for (enum analysis id = 0; all[id]; id++)
        if (all[id]->pause_event && VG_STREQ(all[id]->pause_event, event))
            return analyses_choose(1U << id), true;
    return false;
}

void analyses_init(void) {
    RUN->settings.analyses = chosen;
    const struct analysis_hooks **next = analyses_on;
    for (enum analysis id = 0; all[id]; id++) {
        if (!analysis_is_on(id)) continue;
        RUN->analysis_states[id] = all[id]->init();
        *next++ = all[id];
    }
    VG_(memcpy)(analyses_sleepless, analyses_on, sizeof analyses_on);
}

const struct analysis_hooks **analyses_awake(void) {
    return ACCOUNTING->is_counting_off ? analyses_sleepless : analyses_on;
}

bool analyses_let_sleep(bool is_confined) {
    UInt before = sleepers;
    const struct analysis_hooks **next = analyses_sleepless;
    for (enum analysis id = 0; all[id]; id++) {
        if (!analysis_is_on(id)) continue;
        if (all[id]->sleeps == SLEEPS_ALWAYS || (all[id]->sleeps == SLEEPS_IF_CONFINED && is_confined))
            sleepers |= 1U << id;
        else
            *next++ = all[id];
    }
    *next = NULL;
    return sleepers != before;
}

bool analyses_may_sleep(void) { return sleepers; }

void analyses_note_counting(bool is_on) {
    for (enum analysis id = 0; all[id]; id++) {
        void (*hook)(void) = is_on ? all[id]->on_wake : all[id]->on_sleep;
        if (sleepers >> id & 1 && hook) hook();
    }
}
