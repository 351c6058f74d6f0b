#include "picoql/file/btree.h"

#include <sqlite3.h>

#include "picoql/file/record.h"

enum { INDEX_INTERIOR = 2, TABLE_INTERIOR = 5, INDEX_LEAF = 10, TABLE_LEAF = 13 };

// A page has a header, then a pointer to each cell, then free space, and at its end the cells.
enum { CELL_COUNT_AT = 3, CELLS_START_AT = 5, RIGHT_CHILD_AT = 8 };
enum { LEAF_HEADER_BYTES = 8, INTERIOR_HEADER_BYTES = 12, POINTER_BYTES = 2, PAGE_NUMBER_BYTES = 4 };

// A record of two integers, and its size.
enum { MAX_KEY_BYTES = 20 };

// In a table, the key is the last rowid under the child. In an index, it is an entry that no leaf has.
struct child {
    uint32_t page;
    uint8_t key_size, key[MAX_KEY_BYTES];
};

static size_t header_size(const struct picoql_btree *tree) {
    return tree->page[0] >= INDEX_LEAF ? LEAF_HEADER_BYTES : INTERIOR_HEADER_BYTES;
}

static void begin_page(struct picoql_btree *tree, uint8_t kind) {
    memset(tree->page, 0, INTERIOR_HEADER_BYTES);
    tree->page[0] = kind;
    tree->pointers_end = header_size(tree);
    tree->cells_start = tree->pages->page_size;
}

static size_t free_bytes(const struct picoql_btree *tree) { return tree->cells_start - tree->pointers_end; }

static uint8_t *add_cell(struct picoql_btree *tree, size_t size) {
    tree->cells_start -= size;
    picoql_put_number(tree->page + tree->pointers_end, tree->cells_start, POINTER_BYTES);
    tree->pointers_end += POINTER_BYTES;
    return tree->page + tree->cells_start;
}

static void complete_page(struct picoql_btree *tree) {
    picoql_put_number(tree->page + CELL_COUNT_AT, (tree->pointers_end - header_size(tree)) / POINTER_BYTES,
                      2);
    picoql_put_number(tree->page + CELLS_START_AT, tree->cells_start, 2);
    memset(tree->page + tree->pointers_end, 0, free_bytes(tree));
}

static uint32_t write_page(struct picoql_btree *tree) {
    complete_page(tree);
    return picoql_pages_add(tree->pages, tree->page);
}

static void end_leaf(struct picoql_btree *tree, struct child child) {
    child.page = write_page(tree);
    struct child *added = picoql_buffer_add(tree->pages, &tree->children, sizeof *added);
    if (added) *added = child;
    begin_page(tree, tree->page[0]);
}

static void begin_tree(struct picoql_btree *tree, struct picoql_pages *pages, bool is_index) {
    tree->pages = pages;
    tree->is_index = is_index;
    tree->children = (struct picoql_buffer){0};
    begin_page(tree, is_index ? INDEX_LEAF : TABLE_LEAF);
}

void picoql_btree_begin_table(struct picoql_btree *tree, struct picoql_pages *pages) {
    begin_tree(tree, pages, false);
}

// How much of a record stays in its leaf. The format prescribes the formula.
static size_t local_size(size_t size, size_t page_size) {
    size_t most = page_size - 35, least = (page_size - 12) * 32 / 255 - 23;
    if (size <= most) return size;
    size_t kept = least + (size - least) % (page_size - PAGE_NUMBER_BYTES);
    return kept <= most ? kept : least;
}

// Returns the first page of the chain.
static uint32_t write_overflow(struct picoql_pages *pages, const char *bytes, size_t size) {
    uint32_t first = picoql_pages_after(pages, pages->count);
    size_t room = pages->page_size - PAGE_NUMBER_BYTES;
    for (uint32_t number = first; size;) {
        uint8_t page[PICOQL_MAX_PAGE_BYTES];
        size_t part = size < room ? size : room;
        number = picoql_pages_after(pages, number);
        picoql_put_number(page, part < size ? number : 0, PAGE_NUMBER_BYTES);
        memset(mempcpy(page + PAGE_NUMBER_BYTES, bytes, part), 0, room - part);
        picoql_pages_add(pages, page);
        bytes += part, size -= part;
    }
    return first;
}

void picoql_btree_add_row(struct picoql_btree *tree, int64_t rowid, struct picoql_value record) {
    size_t local = local_size(record.size, tree->pages->page_size);
    size_t size = picoql_varint_size(record.size) + picoql_varint_size(rowid) + local +
                  (local < record.size ? PAGE_NUMBER_BYTES : 0);
    if (size + POINTER_BYTES > free_bytes(tree)) {
        struct child child = {0};
        child.key_size = picoql_put_varint(child.key, tree->last_rowid);
        end_leaf(tree, child);
    }
    uint8_t *end = add_cell(tree, size);
    end += picoql_put_varint(end, record.size);
    end += picoql_put_varint(end, rowid);
    end = mempcpy(end, record.bytes, local);
    if (local < record.size)
        picoql_put_number(end, write_overflow(tree->pages, record.bytes + local, record.size - local),
                          PAGE_NUMBER_BYTES);
    tree->last_rowid = rowid;
}

static void fill_interior(struct picoql_btree *tree, const struct child *children, size_t count) {
    begin_page(tree, tree->is_index ? INDEX_INTERIOR : TABLE_INTERIOR);
    for (const struct child *child = children; child < children + count - 1; child++) {
        uint8_t *cell = add_cell(tree, PAGE_NUMBER_BYTES + child->key_size);
        picoql_put_number(cell, child->page, PAGE_NUMBER_BYTES);
        memcpy(cell + PAGE_NUMBER_BYTES, child->key, child->key_size);
    }
    picoql_put_number(tree->page + RIGHT_CHILD_AT, children[count - 1].page, PAGE_NUMBER_BYTES);
}

// Leaves the root in `tree->page`. A level's children are shared out evenly, so that no page has only one.
static void build_levels(struct picoql_btree *tree) {
    if (!tree->children.size) return;
    end_leaf(tree, (struct child){0});
    struct child *children = (struct child *)tree->children.bytes;
    size_t count = tree->children.size / sizeof *children;
    size_t key_size = tree->is_index ? MAX_KEY_BYTES : PICOQL_VARINT_BYTES;
    size_t most =
        (tree->pages->page_size - INTERIOR_HEADER_BYTES) / (POINTER_BYTES + PAGE_NUMBER_BYTES + key_size);
    for (size_t parents; count > most; count = parents) {
        parents = (count + most - 1) / most;
        for (size_t i = 0; i < parents; i++) {
            size_t first = count * i / parents, end = count * (i + 1) / parents;
            fill_interior(tree, children + first, end - first);
            children[i] = children[end - 1];
            children[i].page = write_page(tree);
        }
    }
    fill_interior(tree, children, count);
    picoql_btree_abandon(tree);
}

uint32_t picoql_btree_finish(struct picoql_btree *tree) {
    build_levels(tree);
    return write_page(tree);
}

// Page 1 alone may be an interior page with one child, for a root that leaves no room for the file's header.
void picoql_btree_finish_first(struct picoql_btree *tree) {
    build_levels(tree);
    if (free_bytes(tree) < PICOQL_FILE_HEADER_BYTES)
        fill_interior(tree, &(struct child){.page = write_page(tree)}, 1);
    complete_page(tree);
    memmove(tree->page + PICOQL_FILE_HEADER_BYTES, tree->page, tree->pointers_end);
}

void picoql_btree_abandon(struct picoql_btree *tree) {
    sqlite3_free(tree->children.bytes);
    tree->children = (struct picoql_buffer){0};
}

// The record's size, its header's size, two types and two values.
static uint8_t put_entry(uint8_t *cell, struct picoql_key_entry entry, bool is_null) {
    uint8_t *end = cell + 4;
    cell[1] = 3;
    cell[2] = is_null ? 0 : picoql_put_integer(&end, entry.key);
    cell[3] = picoql_put_integer(&end, entry.rowid);
    cell[0] = (uint8_t)(end - cell - 1);
    return (uint8_t)(end - cell);
}

// An entry that fills a leaf goes to the level above. The last one must not, or the last leaf would be empty.
uint32_t picoql_btree_write_index(struct picoql_pages *pages, const struct picoql_key_entry *nulls,
                                  size_t null_count, const struct picoql_key_entry *integers,
                                  size_t integer_count) {
    size_t count = null_count + integer_count;
    struct picoql_btree tree;
    begin_tree(&tree, pages, true);
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[2 * MAX_KEY_BYTES] = {0}, *cell = bytes + MAX_KEY_BYTES;
        uint8_t size = put_entry(cell, i < null_count ? nulls[i] : integers[i - null_count], i < null_count);
        if (i + 1 < count && free_bytes(&tree) < (size_t)2 * (MAX_KEY_BYTES + POINTER_BYTES)) {
            struct child child = {.key_size = size};
            memcpy(child.key, cell, sizeof child.key);
            end_leaf(&tree, child);
        } else {  // A copy of fixed size is far quicker. Its excess falls into the free space.
            memcpy(add_cell(&tree, size) + size - MAX_KEY_BYTES, bytes + size, MAX_KEY_BYTES);
        }
    }
    return picoql_btree_finish(&tree);
}
