#include "memq/analyses/recorder.h"

#define DECLARE(name) extern const struct recorder name##_recorder;
#define ADDRESS(name) &name##_recorder,
#define LISTED(name) "," #name
MEMQ_ANALYSES(DECLARE)

static const struct recorder *const all[] = {MEMQ_ANALYSES(ADDRESS) NULL};
static const HChar names[] = MEMQ_ANALYSES(LISTED) "\0";
static UInt chosen;

const struct recorder *recorders[ANALYSIS_COUNT + 1];

Bool recorders_parse_option(const HChar *argument) {
    const HChar *list;
    if (VG_STR_CLO(argument, "--collect", list)) {
        UInt more;
        if (!VG_(parse_enum_set)(names + 1, True, list, &more))
            VG_(fmsg_bad_option)(argument, "Give all, or some of %s.\n", names + 1);
        for (enum analysis id = 0; all[id]; id++)
            if ((more & ~chosen) >> id & 1 && all[id]->on_chosen) all[id]->on_chosen();
        chosen |= more;
        return True;
    }
    for (const struct recorder *const *recorder = all; *recorder; recorder++)
        if ((*recorder)->parse_option && (*recorder)->parse_option(argument)) return True;
    return False;
}

void recorders_print_usage(void) {
    VG_(printf)("    --collect=<list>          more analyses: all, or some of %s [none]\n", names + 1);
    for (const struct recorder *const *recorder = all; *recorder; recorder++)
        if ((*recorder)->usage) VG_(printf)("%s", (*recorder)->usage);
}

void recorders_init(void) {
    PROFILE->run.settings.analyses = chosen;
    const struct recorder **next = recorders;
    for (enum analysis id = 0; all[id]; id++) {
        if (!analysis_is_on(id)) continue;
        PROFILE->analyses[id] = all[id]->init();
        *next++ = all[id];
    }
}
