#include "memq/profile/profile.h"

void profile_init(const struct profile_options *options) {
    arena_init();
    arena_extend(REGION_PROFILE, sizeof(struct profile));
    code_init();
    calls_init();
    stacks_init(options->stack_depth);
    sites_init();
    objects_init();
    shadow_init();
    PROFILE->quarantine.volume = QUARANTINE_VOLUME;
    freed_init(options->keep_freed);
    threads_init();
    timeline_init();
}
