// The files under sql/, compiled into the programs. Each folder's build.mk lists its files; its array
// keeps that order and ends with a NULL name.
#pragma once

struct sql_file {
    const char *name;  // Without folder or ".sql".
    const char *text;
};

extern const struct sql_file sql_schema_files[];   // The views that every profile has.
extern const struct sql_file sql_merge_files[];    // The steps of `memq merge`.
extern const struct sql_file sql_packing_files[];  // The layout of a packed profile.
extern const struct sql_file sql_session_files[];  // What a client sets up for itself.
extern const struct sql_file sql_scripts_files[];  // `memq script`
extern const struct sql_file sql_report_files[];   // The sections of `memq report`.
extern const struct sql_file sql_export_files[];   // The queries of `memq export`.
extern const struct sql_file sql_rules_files[];    // `memq check`
extern const struct sql_file sql_top_files[];      // `memq top`

// A database of this version's `_tables` and `_columns`, with `merge` and `refers_to` from the
// declarations. memq/tables/print_catalog.c makes it.
extern const unsigned char sql_catalog[];
extern const unsigned sql_catalog_size;

// The picoql_schema_outline of this version, from the same program.
extern const char sql_outline[];
