// How `memq merge` combines a table, said in its declaration. sql/merge/rules.sql has each word's SQL.
//
//     .merge = ROWS_SUMMED,
//     .columns = PICOQL_COLUMNS(
//         PICOQL_INT(struct row, site_id, "The site.", MERGE_KEY, .references = "_sites"),
//         PICOQL_INT(struct row, count, "How often.", MERGE_SUM)),
//
// `references` names the table whose ids a column holds, so that they are translated to the merged ids. A
// text column holds a JSON list of them. Where an older profile lacks a column, it reads as NULL. Where it
// lacks a table, so does the result.
#pragma once

// For a table with no id: rows with equal keys are combined.
#define ROWS_SUMMED "summed"
// Rows with equal keys are combined, under a new id. Those of one profile stay apart, and pair up in order:
// two functions of one name may call each other, and their totals would count that twice.
#define ROWS_MATCHED "matched"
// Equal rows are one, under a new id.
#define ROWS_INTERNED "interned"
// The same two, where the server and not the recorder gives out the ids. A forked child has a server of its
// own, so the rows that it inherited must be matched anew.
#define ROWS_MATCHED_ANEW "matched_anew"
#define ROWS_INTERNED_ANEW "interned_anew"
// For `_sites` alone: sql/merge/sites.sql says which rows belong together.
#define ROWS_PAIRED "paired"
// Every row is copied, and gets a `process_id`. Ids are moved past those of the earlier processes.
#define ROWS_KEPT "kept"
// A merged profile has no table of these two sorts, so their columns need no rule.
#define ROWS_OF_MOMENTS "of_moments"
#define ROWS_OF_OBJECTS "of_objects"

// What tells rows apart.
#define MERGE_ID .merge = "id"
#define MERGE_KEY .merge = "key"
#define MERGE_TRAIT .merge = "trait"  // a key whose value may change while the program runs

// Figures that add up. What a forked child inherited from its parent is taken out again.
#define MERGE_SUM .merge = "sum"
#define MERGE_SHARED_SUM .merge = "shared_sum"        // where several rows of a profile may have one key
#define MERGE_MEAN_OF_FREED .merge = "mean_of_freed"  // a mean, weighted by the column `frees`
#define MERGE_HELD .merge = "held"                    // live memory, which sql/merge/forks.sql reduces
#define MERGE_WHOLE_SUM .merge = "whole_sum"          // nothing is taken out

// Other values.
#define MERGE_COPY .merge = "copy"    // in a table whose rows are kept
#define MERGE_FIRST .merge = "first"  // the first process's
#define MERGE_LABEL .merge = "label"  // the same, of something that does not vary by process
#define MERGE_ANY .merge = "any"      // such a label that some processes may lack
#define MERGE_SAME .merge = "same"    // NULL unless all processes agree
#define MERGE_MIN .merge = "min"
#define MERGE_MAX .merge = "max"
#define MERGE_WORST .merge = "worst"  // a loop's grade
#define MERGE_NONE .merge = "none"    // always NULL, as a peak is
