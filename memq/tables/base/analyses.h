// An analysis's part in the server. Its views, scripts and report sections are in its folder sql/.
#pragma once

#include "memq/recording/link.h"
#include "memq/recording/run/run.h"
#include "picoql/table.h"

// Takes a notice's kind and a format for sqlite3_mprintf.
struct notices;
__attribute__((format(printf, 3, 4))) void notices_add(struct notices *notices, const char *kind,
                                                       const char *format, ...);

// Some bytes by name: a variable or a type, which may be NULL, and a field of it, which may be empty.
struct member {
    const char *owner, *field;
    int field_length;
};

struct binary;
struct context_row;
struct data_block;
struct snapshot;

struct analysis_tables {
    // Ends with NULL. While the analysis is off, asking for one is an error that names the option.
    const struct picoql_table *const *tables;
    // Optional: asks for more of the debug info of a binary that has just been opened. Called only while it
    // is on.
    void (*on_binary)(struct binary *binary);
    // Optional: says what the tables lack. Called only while the analysis is on.
    void (*add_notices)(struct notices *notices);
    // Optional: adds its figures to the rows of `contexts`, which are by id. Likewise.
    void (*add_to_contexts)(const struct snapshot *snapshot, struct context_row *rows);
    // Optional: the type of a site's objects where MEMQ_TYPE gave none, or NULL. Likewise.
    const char *(*site_type)(uint32_t site);
    // Optional: that type in full, and where it lies in a block. Likewise, and under binaries_lock.
    bool (*site_block)(uint32_t site, struct data_block *block);
    // Optional: what lies at an offset in a site's objects or, with no site, in a module's file. Likewise.
    struct member (*member_at)(uint32_t site, uint32_t module, uint64_t offset);
    // Optional: what lies in a function's frame, at an offset from the stack pointer at its entry. Where
    // variables share a slot, a call of the function on `stack` tells them apart. Likewise.
    struct member (*local_at)(uint32_t function, int64_t offset, uint32_t stack);
    // Optional: the body, from malloc, of the answer to its hooks' LINK_ANALYSIS. Runs under names_lock.
    void *(*answer)(const struct link_request *request, size_t *size);
};

// By enum analysis; ends with a NULL name.
extern const struct listed_analysis {
    const char *name;
    const struct analysis_tables *part;
} listed_analyses[ANALYSIS_COUNT + 1];

// Each gives the first answer of an analysis that is on, or else all zeros.
struct member analyses_member_at(uint32_t site, uint32_t module, uint64_t offset);
struct member analyses_local_at(uint32_t function, int64_t offset, uint32_t stack);

// Whether an analysis is on that gives sites their types.
bool analyses_know_site_types(void);

// Defines the function NAME_is_off, for the `unavailable` of an analysis's tables.
#define DEFINE_IS_OFF(name)                                                                                  \
    static const char *name##_is_off(void *context, bool saving) {                                           \
        (void)context, (void)saving;                                                                         \
        return analysis_is_on(ANALYSIS_##name) ? NULL : "this table needs a run with --collect=" #name;      \
    }
