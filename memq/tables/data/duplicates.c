// `duplicates`, and what `findings` takes from the contents of blocks.
//
//     SELECT function, line, duplicate_bytes FROM duplicates ORDER BY 3 DESC;
#include "memq/tables/base/columns.h"
#include "memq/tables/data/contents.h"

DERIVED_ROWS(list_contents, derived_contents, struct contents, sites)
ROW_TEST(has_no_blocks, struct site_contents, !row->live_objects)
COLUMN(distinct_contents, struct site_contents, integer_if(row->is_read, row->distinct_contents))
COLUMN(duplicate_bytes, struct site_contents, integer_if(row->is_read, row->duplicate_bytes))
COLUMN(zero_bytes, struct site_contents, integer_if(row->is_read && row->has_states, row->zero_bytes))
COLUMN(unused_capacity, struct site_contents,
       integer_if(row->is_read && row->has_vectors, row->unused_capacity_bytes))

#define SITE_COLUMN PICOQL_INT(struct site_contents, site_id, "The site.", MERGE_KEY, .references = "_sites")

const struct picoql_table duplicates_table = {
    .name = "_duplicates",
    .array = list_contents,
    .skip = has_no_blocks,
    .typical_rows = 1000,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        SITE_COLUMN, PICOQL_INT(struct site_contents, live_objects, "Its live blocks.", MERGE_WHOLE_SUM),
        PICOQL_COMPUTED(
            "distinct_contents", PICOQL_INTEGER, distinct_contents,
            "How many of them differ, in size or in bytes. What was never written counts as zeros. "
            "NULL after a kill or an exec, like the rest.",
            MERGE_WHOLE_SUM),
        PICOQL_COMPUTED("duplicate_bytes", PICOQL_INTEGER, duplicate_bytes,
                        "All but one copy of each content.", MERGE_WHOLE_SUM),
        PICOQL_COMPUTED("zero_bytes", PICOQL_INTEGER, zero_bytes,
                        "In blocks that were written and are all zero.", MERGE_WHOLE_SUM),
        PICOQL_COMPUTED(
            "unused_capacity_bytes", PICOQL_INTEGER, unused_capacity,
            "In the blocks of C++ and Rust vectors, beyond their elements; NULL for other blocks.",
            MERGE_WHOLE_SUM)),
};

ROW_TEST(has_no_waste, struct site_contents,
         !row->is_read || !(row->copies.bytes || row->zeros.bytes || row->emptied.bytes))

// It is a table of its own so that `findings` can do without it, when an earlier memq's profile is merged.
const struct picoql_table content_waste_table = {
    .name = "_content_waste",
    .array = list_contents,
    .skip = has_no_waste,
    .typical_rows = 100,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        SITE_COLUMN, PICOQL_INT(struct site_contents, live_objects, NULL, MERGE_WHOLE_SUM),
        PICOQL_INT(struct site_contents, live_bytes, NULL, MERGE_WHOLE_SUM),
        PICOQL_INT_AS("copies", struct site_contents, copies.objects, NULL, MERGE_WHOLE_SUM),
        PICOQL_INT_AS("copied_bytes", struct site_contents, copies.bytes, NULL, MERGE_WHOLE_SUM),
        PICOQL_INT_AS("zeros", struct site_contents, zeros.objects, NULL, MERGE_WHOLE_SUM),
        PICOQL_INT_AS("zeroed_bytes", struct site_contents, zeros.bytes, NULL, MERGE_WHOLE_SUM),
        PICOQL_INT_AS("emptied", struct site_contents, emptied.objects, NULL, MERGE_WHOLE_SUM),
        PICOQL_INT_AS("emptied_bytes", struct site_contents, emptied.bytes, NULL, MERGE_WHOLE_SUM)),
};
