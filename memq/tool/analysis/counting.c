#include "memq/tool/analysis/counting.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/write/accounting.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/run/run.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/valgrind/core_private.h"

static const uint64_t never_zero = 1;

uint64_t counting_is_on = 1;
const uint64_t *counting_toggle_depth = &never_zero;

static bool is_switched_on = true;  // outside the functions of --toggle-collect
static bool toggles_exclude;        // Those functions turn counting off.
static bool is_confined;            // by an option or a command, and not only by MEMQ_COUNTING

static bool is_in_toggle(void) { return counting_toggle_depth != &never_zero; }

static void apply(void) {
    bool is_on = is_in_toggle() ? !toggles_exclude : is_switched_on;
    if (is_on == counting_is_on) return;
    counting_is_on = is_on;
    accounting_set_counting(is_on);
    if (!is_on && analyses_let_sleep(is_confined)) core_outdate_translations();
    if (CALLS->running) analyses_note_counting(is_on);
}

void counting_init(void) {
    struct run_settings *settings = &RUN->settings;
    struct option_value at_start = recorder_option("collect-atstart");
    is_switched_on = at_start.is_given ? at_start.number : !settings->toggle_pattern_count;
    toggles_exclude = is_switched_on;
    is_confined = !is_switched_on || settings->toggle_pattern_count;
    if (is_confined) analyses_let_sleep(true);
    if (settings->toggle_pattern_count) RUN->notices |= NOTICE_TOGGLE_PENDING;
    apply();
}

void counting_request(bool is_on) {
    is_switched_on = is_on;
    apply();
}

static void find_open_toggle(void) {
    counting_toggle_depth = &never_zero;
    for (const struct frame *frame = CALLS->top; CALLS->running && frame->edge && !is_in_toggle(); frame--)
        if (frame->edge->callee->toggles) counting_toggle_depth = &frame->edge->callee->inclusive.depth;
}

void counting_review(void) {
    uint64_t is_on;
    if (unlikely(mailbox_take(&RUN->mailbox, MAIL_COLLECT, &is_on))) {
        is_switched_on = is_on;
        is_confined = true;
    }
    if (RUN->settings.toggle_pattern_count) find_open_toggle();
    apply();
}

void counting_enter(const struct function *function, uint64_t clock) {
    if (is_in_toggle() && *counting_toggle_depth) return;
    RUN->notices &= ~NOTICE_TOGGLE_PENDING;
    counting_toggle_depth = &function->inclusive.depth;
    NOW->clock = clock;
    apply();
}

void counting_follow_frames(uint64_t clock) {
    if (is_in_toggle() && *counting_toggle_depth) return;
    find_open_toggle();
    NOW->clock = clock;
    apply();
}
