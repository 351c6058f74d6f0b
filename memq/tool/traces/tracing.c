#include "memq/tool/traces/tracing.h"

#include "memq/process/host.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/code/code.h"
#include "memq/tool/process/options.h"
#include "memq/tool/traces/targets.h"
#include "memq/tool/traces/writes.h"
#include "memq/tool/valgrind/core_private.h"

bool tracing_is_on, tracing_may_pause;

static uint32_t known_modules;

static void add_option(const char *target) {
    for (uint32_t id = 0; id < TRACING->count; id++)
        if (VG_STREQ(TRACING->traces[id].target, target)) return;
    if (TRACING->count == MAX_TRACES || VG_(strlen)(target) > MAX_TARGET_LENGTH)
        host_refuse("--trace-writes takes at most %d targets, of %d characters each", MAX_TRACES,
                    MAX_TARGET_LENGTH);
    struct trace *trace = &TRACING->traces[TRACING->count++];
    VG_(strcpy)(trace->target, target);
    trace->pauses = options.pauses_at_traced_write;
    trace->is_on = RUN->has_traced = true;
    mailbox_post(&RUN->mailbox, MAIL_TRACES, 0);
}

void tracing_init(void) {
    TRACING = arena_extend(REGION_RUN, sizeof *TRACING);  // The server can write nowhere else.
    for (const struct option_value *each = NULL; (each = recorder_option_next("trace-writes", each));)
        add_option(each->text);
}

// Another program of the tree may well have another thing of that name.
static void refuse_bad_options(void) {
    for (const struct trace *trace = TRACING->traces; trace < TRACING->traces + TRACING->count; trace++)
        if (trace->kind == TRACE_REFUSED && RUN->settings.is_first)
            host_refuse("--trace-writes=%s: %s", trace->target, trace->problem);
}

static __attribute__((noinline)) void renew(void) {
    bool is_on = false, may_pause = false;
    for (const struct trace *trace = TRACING->traces; trace < TRACING->traces + TRACING->count; trace++) {
        is_on |= trace->is_on;
        may_pause |= trace->is_on && trace->pauses;
    }
    if (is_on != tracing_is_on || may_pause != tracing_may_pause) core_outdate_translations();
    if (may_pause) core_keep_registers_precise();
    tracing_is_on = is_on;
    tracing_may_pause = may_pause;
    writes_pause_is_due &= may_pause;
    targets_renew();
    if (!NOW->clock) refuse_bad_options();
    known_modules = MODULE_COUNT;
}

void tracing_review(void) {
    uint64_t unused;
    if (unlikely(mailbox_take(&RUN->mailbox, MAIL_TRACES, &unused) ||
                 (tracing_is_on && known_modules != MODULE_COUNT)))
        renew();
}

void tracing_finish(void) {
    for (const struct trace *trace = TRACING->traces; trace < TRACING->traces + TRACING->count; trace++)
        if (trace->is_on && trace->kind <= TRACE_REFUSED && *trace->problem && RUN->settings.is_first)
            host_warn("%s was not traced: %s", trace->target, trace->problem);
}
