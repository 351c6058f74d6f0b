#include "memq/tool/analysis/hooks.h"

#include "memq/recording/run/run.h"

#define DECLARE(name) extern const struct analysis_hooks name##_hooks;
#define ADDRESS(name) &name##_hooks,
#define LISTED(name) "," #name
MEMQ_ANALYSES(DECLARE)

static const struct analysis_hooks *const all[] = {MEMQ_ANALYSES(ADDRESS) NULL};
static const HChar names[] = MEMQ_ANALYSES(LISTED) "\0";
static UInt chosen;

const struct analysis_hooks *analyses_on[ANALYSIS_COUNT + 1];

static void choose(enum analysis id) {
    if (!(chosen >> id & 1) && all[id]->on_chosen) all[id]->on_chosen();
    chosen |= 1U << id;
}

bool analyses_choose_by_event(const HChar *event) {
    for (enum analysis id = 0; all[id]; id++)
        if (all[id]->pause_event && VG_STREQ(all[id]->pause_event, event)) return choose(id), true;
    return false;
}

Bool analyses_parse_option(const HChar *argument) {
    const HChar *list;
    if (VG_STR_CLO(argument, "--collect", list)) {
        UInt more;
        if (!VG_(parse_enum_set)(names + 1, True, list, &more))
            VG_(fmsg_bad_option)(argument, "Give all, or some of %s.\n", names + 1);
        for (enum analysis id = 0; all[id]; id++)
            if (more >> id & 1) choose(id);
        return True;
    }
    for (const struct analysis_hooks *const *each = all; *each; each++)
        if ((*each)->parse_option && (*each)->parse_option(argument)) return True;
    return False;
}

void analyses_print_usage(void) {
    VG_(printf)("    --collect=<list>          more analyses: all, or some of %s [none]\n", names + 1);
    for (const struct analysis_hooks *const *each = all; *each; each++)
        if ((*each)->usage) VG_(printf)("%s", (*each)->usage);
}

void analyses_init(void) {
    RUN->settings.analyses = chosen;
    const struct analysis_hooks **next = analyses_on;
    for (enum analysis id = 0; all[id]; id++) {
        if (!analysis_is_on(id)) continue;
        RUN->analysis_states[id] = all[id]->init();
        *next++ = all[id];
    }
}
