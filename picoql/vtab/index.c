#include "picoql/vtab/index.h"

#include <sqlite3.h>
#include <stdlib.h>

#include "picoql/base/base.h"
#include "picoql/vtab/column.h"

struct entry {
    uint64_t hash;
    const void *row;
    uint32_t next;      // a place: an entry's position plus one, or 0 for none
    uint32_t position;  // the source's
};

// The entries that have one value in the column to sort by.
struct group {
    struct picoql_value value;  // owns its text
    uint32_t first, last;       // places
    uint32_t next;              // in its bucket: a group's position plus one, or 0
};

// Its memory is SQLite's, so that it counts as the statement's working memory.
struct picoql_index {
    struct picoql_source source;  // left open, since rows may point into its state
    struct entry *entries;
    char *copies;
    size_t count, capacity;
    uint32_t *buckets;
    size_t mask;
};

// SplitMix64's finaliser.
static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) + 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
    hash = (hash ^ hash >> 27) * 0x94D049BB133111EB;
    return hash ^ hash >> 31;
}

uint64_t picoql_hash_value(uint64_t hash, struct picoql_value value) {
    if (value.type == PICOQL_REAL && value.real >= -0x1p63 && value.real < 0x1p63 &&
        value.real == (double)(int64_t)value.real)
        value = picoql_integer((int64_t)value.real);
    hash = mix(hash, value.type);
    if (value.type == PICOQL_NULL) return hash;
    if (value.type == PICOQL_INTEGER || value.type == PICOQL_REAL) return mix(hash, value.integer);
    for (size_t done = 0; done < value.size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, value.bytes + done, value.size - done < sizeof word ? value.size - done : sizeof word);
        hash = mix(hash, word);
    }
    return mix(hash, value.size);
}

uint64_t picoql_hash_row(const struct picoql_key *key, struct picoql_scan *scan, const void *row) {
    uint64_t hash = 0;
    for (int i = 0; i < key->count; i++)
        hash = picoql_hash_value(hash, picoql_read_column(key->columns[i], scan, row));
    return hash;
}

static bool grow(struct picoql_index *index, size_t row_size) {
    index->capacity += index->capacity / 2 + 64;
    void *entries = sqlite3_realloc64(index->entries, index->capacity * sizeof *index->entries);
    if (!entries) return false;
    index->entries = entries;
    void *copies = sqlite3_realloc64(index->copies, index->capacity * row_size + 1);
    if (copies) index->copies = copies;
    return copies;
}

static bool add_rows(struct picoql_index *index, const struct picoql_key *key, size_t row_size) {
    for (const void *row; (row = picoql_source_next(&index->source));) {
        uint64_t hash = picoql_hash_row(key, &index->source.scan, row);
        if (key->order && hash != key->hash) continue;
        if (index->count == index->capacity && !grow(index, row_size)) return false;
        memcpy(index->copies + index->count * row_size, row, row_size);
        index->entries[index->count++] =
            (struct entry){.hash = hash, .row = row, .position = index->source.position};
    }
    for (size_t i = 0; row_size && i < index->count; i++)
        index->entries[i].row = index->copies + i * row_size;
    return true;
}

// As SQL orders the values of one column: NULL first, and text by its bytes.
static int compare_groups(const void *left, const void *right) {
    const struct picoql_value *a = &((const struct group *)left)->value,
                              *b = &((const struct group *)right)->value;
    if (a->type != b->type || a->type == PICOQL_NULL) return (int)a->type - (int)b->type;
    if (a->type == PICOQL_INTEGER) return (a->integer > b->integer) - (a->integer < b->integer);
    int order = memcmp(a->bytes, b->bytes, a->size < b->size ? a->size : b->size);
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

static bool add_to_group(struct picoql_index *index, struct group *groups, size_t *count, struct group row) {
    uint32_t *bucket = &index->buckets[picoql_hash_value(0, row.value) & index->mask];
    for (uint32_t number = *bucket; number; number = groups[number - 1].next) {
        struct group *group = &groups[number - 1];
        if (compare_groups(group, &row) != 0) continue;
        index->entries[group->last - 1].next = row.first;
        group->last = row.first;
        return true;
    }
    if (row.value.type == PICOQL_TEXT) {
        char *copy = sqlite3_malloc64(row.value.size + 1ULL);
        if (!copy) return false;
        row.value.bytes = memcpy(copy, row.value.bytes, row.value.size);
    }
    row.next = *bucket;
    groups[*count] = row;
    *bucket = ++*count;
    return true;
}

// Links all entries, which have the key's hash, in order. Only the distinct values need sorting.
static bool link_in_order(struct picoql_index *index, const struct picoql_key *key) {
    struct group *groups = sqlite3_malloc64((index->count + 1) * sizeof *groups);
    if (!groups) return false;
    size_t count = 0;
    bool ok = true;
    for (uint32_t place = 1; ok && place <= index->count; place++) {
        struct picoql_value value =
            picoql_read_column(key->order, &index->source.scan, index->entries[place - 1].row);
        ok = add_to_group(index, groups, &count,
                          (struct group){.value = value, .first = place, .last = place});
    }
    qsort(groups, count, sizeof *groups, compare_groups);
    uint32_t *link = &index->buckets[key->hash & index->mask];
    for (const struct group *group = groups; group < groups + count; group++) {
        *link = group->first;
        link = &index->entries[group->last - 1].next;
        if (group->value.type == PICOQL_TEXT) sqlite3_free((char *)group->value.bytes);
    }
    sqlite3_free(groups);
    return ok;
}

static bool link_rows(struct picoql_index *index, const struct picoql_key *key) {
    while (index->mask < index->count) index->mask = index->mask * 2 + 1;
    index->buckets = sqlite3_malloc64((index->mask + 1) * sizeof *index->buckets);
    if (!index->buckets) return false;
    memset(index->buckets, 0, (index->mask + 1) * sizeof *index->buckets);
    if (key->order) return link_in_order(index, key);
    for (size_t place = index->count; place > 0; place--) {
        struct entry *entry = &index->entries[place - 1];
        entry->next = index->buckets[entry->hash & index->mask];
        index->buckets[entry->hash & index->mask] = place;
    }
    return true;
}

struct picoql_index *picoql_index_create(struct picoql_rows *rows, const struct picoql_filter *filter,
                                         const struct picoql_key *key) {
    struct picoql_error *error = &rows->run->error;
    struct picoql_index *index = sqlite3_malloc(sizeof *index);
    if (!index) {
        picoql_out_of_memory(error);
        return NULL;
    }
    *index = (struct picoql_index){0};
    if (picoql_source_init(&index->source, rows)) {
        size_t row_size = rows->table->cursor.row_size;
        index->source.filter = *filter;
        if (picoql_source_open(&index->source) && !(add_rows(index, key, row_size) && link_rows(index, key)))
            picoql_fail(error, PICOQL_ERROR_LIMIT, "%s is too large to index in memory", rows->table->name);
    }
    if (error->kind == PICOQL_OK) return index;
    picoql_index_destroy(index);
    return NULL;
}

void picoql_index_destroy(struct picoql_index *index) {
    if (!index) return;
    picoql_source_deinit(&index->source);
    sqlite3_free(index->entries);
    sqlite3_free(index->copies);
    sqlite3_free(index->buckets);
    sqlite3_free(index);
}

uint32_t picoql_index_first(const struct picoql_index *index, uint64_t hash) {
    return index->buckets[hash & index->mask];
}

const void *picoql_index_next(const struct picoql_index *index, uint64_t hash, uint32_t *place,
                              size_t *position) {
    while (*place) {
        const struct entry *entry = &index->entries[*place - 1];
        *place = entry->next;
        *position = entry->position;
        if (entry->hash == hash) return entry->row;
    }
    return NULL;
}
