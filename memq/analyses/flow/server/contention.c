#include "memq/analyses/flow/server/contention.h"

static void overlap_add(struct overlap *overlap, const struct line_use *use, uint64_t used,
                        uint64_t written) {
    overlap->used_twice |= overlap->used & used;
    overlap->used |= used;
    overlap->written |= written;
    overlap->threads++;
    overlap->writes += use->writes;
    if (!overlap->top_writer || use->writes > overlap->top_writer->writes) overlap->top_writer = use;
}

static void add_use(struct line_sharing *sharing, const struct line_use *use) {
    overlap_add(&sharing->whole, use, use->used, use->written);
    if (use->accesses < STEADY_END) return;
    sharing->has_two_allocating_threads |=
        sharing->steady.top_writer && sharing->steady.top_writer->allocated_by != use->allocated_by;
    overlap_add(&sharing->steady, use, use->steady[READ] | use->steady[WRITE], use->steady[WRITE]);
}

struct line_sharing line_sharing_of(const struct shared_line *shared) {
    struct line_sharing sharing = {0};
    FOR_EACH_SHARER (shared) {
        const struct line_use *use = sharer_use(sharer, shared);
        if (use) add_use(&sharing, use);
    }
    return sharing;
}
