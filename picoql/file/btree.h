// Builds one b-tree from the bottom up: first its leaves, from left to right, and then each level above them.
#ifndef PICOQL_FILE_BTREE_H
#define PICOQL_FILE_BTREE_H

#include "picoql/file/pages.h"
#include "picoql/value.h"

struct picoql_btree {
    struct picoql_pages *pages;
    bool is_index;
    struct picoql_buffer children;  // the full pages of the level that is being built
    int64_t last_rowid;

    uint8_t page[PICOQL_MAX_PAGE_BYTES];  // the one that is being filled
    size_t pointers_end, cells_start;
};

void picoql_btree_begin_table(struct picoql_btree *tree, struct picoql_pages *pages);

// Rowids must ascend.
void picoql_btree_add_row(struct picoql_btree *tree, int64_t rowid, struct picoql_value record);

// Returns the number of the root page.
uint32_t picoql_btree_finish(struct picoql_btree *tree);

// The same for the tree whose root must be page 1. That is left in `tree->page`, for the caller to put the
// file's header into.
void picoql_btree_finish_first(struct picoql_btree *tree);

void picoql_btree_abandon(struct picoql_btree *tree);

// An entry of an index on one column of integers.
struct picoql_key_entry {
    int64_t key, rowid;
};

// Writes a whole index, and returns its root page. Both lists ascend, and the keys of the first are NULL.
uint32_t picoql_btree_write_index(struct picoql_pages *pages, const struct picoql_key_entry *nulls,
                                  size_t null_count, const struct picoql_key_entry *integers,
                                  size_t integer_count);

#endif
