// `analyses`: which of the optional analyses this run has.
//
//     SELECT name FROM analyses WHERE enabled;
#include "memq/tables/base/analyses.h"

#include "memq/tables/base/columns.h"

#define DECLARE(name) extern const struct analysis_tables name##_tables;
#define LISTED(name) {#name, &name##_tables},
MEMQ_ANALYSES(DECLARE)

const struct listed_analysis listed_analyses[ANALYSIS_COUNT + 1] = {MEMQ_ANALYSES(LISTED){0}};

struct member analyses_member_at(uint32_t site, uint32_t module, uint64_t offset) {
    struct member member = {0};
    for (enum analysis id = 0; !member.owner && listed_analyses[id].name; id++)
        if (analysis_is_on(id) && listed_analyses[id].part->member_at)
            member = listed_analyses[id].part->member_at(site, module, offset);
    return member;
}

struct member analyses_local_at(uint32_t function, int64_t offset, uint32_t stack) {
    struct member member = {0};
    for (enum analysis id = 0; !member.owner && listed_analyses[id].name; id++)
        if (analysis_is_on(id) && listed_analyses[id].part->local_at)
            member = listed_analyses[id].part->local_at(function, offset, stack);
    return member;
}

ROWS(analyses, listed_analyses, ANALYSIS_COUNT)
COLUMN(is_enabled, struct listed_analysis, picoql_integer(analysis_is_on(row - listed_analyses)))

const struct picoql_table analyses_table = {
    .name = "analyses",
    .doc = "One row per optional analysis.",
    .array = list_analyses,
    .typical_rows = 5,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        PICOQL_STRING(struct listed_analysis, name, "As --collect takes it.", MERGE_KEY),
        PICOQL_COMPUTED("enabled", PICOQL_INTEGER, is_enabled, "1 if this run has its tables.", MERGE_MIN)),
};

bool analyses_know_site_types(void) {
    for (enum analysis id = 0; id < ANALYSIS_COUNT; id++)
        if (analysis_is_on(id) && listed_analyses[id].part->site_type) return true;
    return false;
}
