#include "memq/analyses/flow/verdicts.h"

static void overlap_add(struct overlap *overlap, const struct line_use *use, uint64_t used,
                        uint64_t written) {
    overlap->used_twice |= overlap->used & used;
    overlap->used |= used;
    overlap->written |= written;
    overlap->threads++;
    overlap->writes += use->writes;
    if (!overlap->leader || use->writes > overlap->leader->writes) overlap->leader = use;
}

void verdict_add(struct verdict *verdict, const struct line_use *use) {
    overlap_add(&verdict->whole, use, use->used, use->written);
    if (use->accesses < STEADY_END) return;
    verdict->has_two_makers |= verdict->steady.leader && verdict->steady.leader->maker != use->maker;
    overlap_add(&verdict->steady, use, use->steady[READ] | use->steady[WRITE], use->steady[WRITE]);
}
