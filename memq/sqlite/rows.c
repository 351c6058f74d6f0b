#include "memq/sqlite/rows.h"

#include "memq/common/array.h"
#include "memq/sqlite/values.h"

struct index_entry {
    uint64_t hash;
    size_t row;
};

struct rows_index {
    struct rows_index *next;
    int positions[MAX_KEYS], count;
    struct index_entry *entries;
};

void rows_deinit(struct rows *rows) {
    for (struct rows_index *index; (index = rows->indexes); free(index)) {
        rows->indexes = index->next;
        free(index->entries);
    }
    free(rows->ids);
    rows->ids = NULL;
    picoql_result_deinit(&rows->result);
}

static int compare_entries(const void *first, const void *second) {
    const struct index_entry *a = first, *b = second;
    return a->hash != b->hash ? compare_numbers(a->hash, b->hash) : compare_numbers(a->row, b->row);
}

// By those columns, or the first `count` if `positions` is NULL.
static struct index_entry *sort_by_hash(const struct picoql_result *result, const int *positions, int count) {
    struct index_entry *entries = calloc(result->row_count + 1, sizeof *entries);
    if (!entries) return NULL;
    for (size_t row = 0; row < result->row_count; row++) {
        entries[row].row = row;
        for (int i = 0; i < count; i++)
            entries[row].hash =
                value_hash(entries[row].hash, picoql_result_row(result, row)[positions ? positions[i] : i]);
    }
    array_sort(entries, result->row_count, sizeof *entries, compare_entries);
    return entries;
}

static const struct index_entry *index_like(struct rows *rows, struct rows_index wanted) {
    struct rows_index *index = rows->indexes;
    while (index && (index->count != wanted.count ||
                     memcmp(index->positions, wanted.positions, sizeof wanted.positions) != 0))
        index = index->next;
    if (index) return index->entries;
    if (!(index = malloc(sizeof *index))) return NULL;
    wanted.entries = sort_by_hash(&rows->result, wanted.positions, wanted.count);
    wanted.next = rows->indexes;
    *index = wanted;
    rows->indexes = index;
    return index->entries;
}

bool rows_find(struct rows *rows, const struct plan *plan, const struct lookup *lookup,
               struct row_range *range) {
    struct rows_index wanted = {0};
    uint64_t hash = 0;
    for (const struct lookup_key *key = lookup->keys; key < lookup->keys + lookup->count; key++) {
        int position = plan_position(plan, key->column);
        if (!key->is_equality || position < 0) continue;
        wanted.positions[wanted.count++] = position;
        hash = value_hash(hash, key->value);
    }
    *range = (struct row_range){.end = rows->result.row_count};
    if (!wanted.count) return true;
    if (!(range->entries = index_like(rows, wanted))) return false;
    const struct index_entry *last = array_floor(range->entries, range->end, sizeof *last, hash);
    range->next = range->end = last ? last - range->entries + 1 : 0;
    while (range->next && range->entries[range->next - 1].hash == hash) range->next--;
    return true;
}

bool rows_id(struct rows *rows, size_t row, uint64_t *id) {
    if (!rows->ids) {
        struct index_entry *entries = sort_by_hash(&rows->result, NULL, rows->result.column_count);
        rows->ids = entries ? calloc(rows->result.row_count, sizeof *rows->ids) : NULL;
        for (size_t i = 0, repeats = 0; rows->ids && i < rows->result.row_count; i++) {
            repeats = i && entries[i].hash == entries[i - 1].hash ? repeats + 1 : 0;
            rows->ids[entries[i].row] = value_hash(entries[i].hash, picoql_integer((int64_t)repeats));
        }
        free(entries);
    }
    if (rows->ids) *id = rows->ids[row];
    return rows->ids;
}

size_t row_range_first(const struct row_range *range) {
    return range->entries ? range->entries[range->next].row : range->next;
}
