#include "memq/analyses/variables/usage.h"

#include "memq/analyses/variables/copies.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/heap/sites.h"
#include "memq/symbols/base/pools.h"
#include "memq/tables/code/costs.h"
#include "memq/tables/data/elements.h"
#include "memq/tables/names/binaries.h"

// What a home stands for. The ids are 0 for none.
struct meaning {
    uint32_t variable_id, type_id;
    bool is_single;  // what follows the first element is no element
};

struct summing {
    struct usage *usage;
    ARRAY(struct meaning) meanings;  // as HOMES
    struct key_index variables, types;
};

static uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_mix(hash, text ? string_hash(text) : 0);
}

static uint64_t type_key(const struct data_type *type) {
    uint64_t hash = hash_mix(hash_text(0, type->name), type->size);
    for (size_t i = 0; i < type->fields.count; i++)
        hash = hash_mix(hash_text(hash, type->fields.items[i].name), type->fields.items[i].offset);
    return hash;
}

// Leaves `*id` alone for a type without fields.
static bool add_type(struct summing *summing, const struct data_type *type, uint32_t *id) {
    if (!answers_period_of(type)) return true;
    struct usage *usage = summing->usage;
    struct type_row *row = ARRAY_AT_KEY(&usage->types, &summing->types, type_key(type));
    if (!row) return false;
    *id = row - usage->types.items + 1;
    if (row->id) return true;
    *row = (struct type_row){.id = *id, .source = type, .first_field = usage->fields.count};
    for (size_t i = 0; i < type->fields.count; i++)
        if (!ARRAY_PUSH(&usage->fields,
                        (struct field_row){.type_id = *id, .type = type, .source = type->fields.items[i]}))
            return false;
    return true;
}

// Strings are interned, so their addresses stand for them.
static uint64_t variable_key(const struct data_variable *variable) {
    uint64_t parts[] = {(uintptr_t)variable->name,
                        (uintptr_t)variable->function,
                        (uintptr_t)variable->file,
                        (uintptr_t)variable->type,
                        variable->line,
                        variable->kind,
                        variable->address};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) hash = hash_mix(hash, parts[i]);
    return hash;
}

static bool add_variable(struct summing *summing, const struct home *home, struct meaning *meaning) {
    const struct data_variable *variable = answers_variable_of(home);
    if (!variable) return true;
    struct variable_row *row =
        ARRAY_AT_KEY(&summing->usage->variables, &summing->variables, variable_key(variable));
    if (!row) return false;
    meaning->variable_id = row - summing->usage->variables.items + 1;
    *row = (struct variable_row){
        .id = meaning->variable_id, .module = answers_module_of(home), .source = *variable};
    return add_type(summing, variable->element, &meaning->type_id);
}

// A site that ever asked for a size between two elements' puts something else behind the first.
static bool holds_arrays(const struct site *site, const struct data_block *block,
                         const struct data_type *type) {
    uint64_t start = block->start;
    if (block->is_node || type->is_open || (site->min_size - start) % type->size ||
        (site->max_size - start) % type->size ||
        (site->repeats && (site->repeated_size - start) % type->size))
        return false;
    for (uint64_t i = 0; i < map_capacity(&site->sizes); i++) {
        uint64_t key = map_entries(&site->sizes)[i].key;
        if (key && !(key & SIZE_KEY_BUCKET) && (size_key_min(key) - start) % type->size) return false;
    }
    return true;
}

static bool add_site_home(struct summing *summing, const struct home *home, struct meaning *meaning) {
    struct data_block block;
    if (!answers_site_block(home->owner, &block)) return false;
    const struct data_type *type = home->type ? elements_named_type(home->owner, home->type) : block.type;
    if (answers_period_of(type) != home->period) return true;
    meaning->is_single = !home->type && !type->is_open && !holds_arrays(&SITES[home->owner], &block, type);
    return add_type(summing, type, &meaning->type_id);
}

// `size` is that of an element, or 0 if each block has one.
static uint64_t elements_in(struct amount blocks, uint64_t start, uint64_t size) {
    return size ? (blocks.bytes - min_u64(blocks.bytes, blocks.objects * start)) / size : blocks.objects;
}

// Counts the elements of a site, touched or not.
static bool add_site(struct summing *summing, uint32_t id) {
    const struct site *site = &SITES[id];
    struct data_block block;
    uint32_t type_id = 0;
    if (!site->allocs) return true;
    if (!answers_site_block(id, &block)) return false;
    const struct data_type *type = site->type ? elements_named_type(id, site->type) : block.type;
    if (!add_type(summing, type, &type_id)) return false;
    if (!type_id) return true;
    uint64_t size = holds_arrays(site, &block, type) ? type->size : 0;
    uint64_t elements = elements_in(site->peak, block.start, size);
    struct type_row *row = &summing->usage->types.items[type_id - 1];
    row->peak_elements += elements_in(site_at_peak(site), block.start, size);
    if (elements <= row->site_elements) return true;
    row->site_id = id;
    row->site_elements = elements;
    return true;
}

// How many of the bytes below `limit` are the field's, in an array of elements of `period`.
static uint64_t bytes_below(uint64_t limit, struct span field, uint64_t period) {
    uint64_t rest = limit % period;
    return limit / period * (field.end - field.start) + min_u64(max_u64(rest, field.start), field.end) -
           field.start;
}

// How many elements have their byte at `offset` below `limit`.
static uint64_t elements_below(uint64_t limit, uint64_t offset, uint64_t period) {
    return limit > offset ? (limit - offset - 1) / period + 1 : 0;
}

// A touch as the tables need it.
struct use {
    const struct access_site *access_site;
    uint64_t count;
    struct span bytes;
    uint32_t site_id, function_id, place_id;
    uint32_t caller_id;  // as costs_caller_of()
};

static uint64_t place_key(const struct use *use, uint32_t subject, uint32_t place) {
    return hash_mix(hash_mix(0, (uint64_t)subject << 32 | use->site_id),
                    (uint64_t)use->function_id << 32 | place);
}

static bool add_field_access(struct line_accesses *accesses, uint32_t place, uint32_t field,
                             const struct use *use, uint64_t times, uint64_t bytes) {
    struct field_access *access =
        ARRAY_AT_KEY(&accesses->fields, &accesses->field_index, place_key(use, field, place));
    if (!access) return false;
    *access = (struct field_access){field, use->site_id, use->function_id, place, access->counts};
    counts_record(&access->counts, use->access_site->mode, times, use->count * bytes);
    return true;
}

static bool add_to_fields(struct summing *summing, const struct type_row *type, const struct use *use) {
    struct usage *usage = summing->usage;
    uint64_t period = answers_period_of(type->source);
    bool is_copy = type->site_id && use->access_site->mode == MODE_READ && copies_objects(use->access_site);
    for (uint32_t index = type->first_field; index < type->first_field + type->source->fields.count;
         index++) {
        struct field_row *row = &usage->fields.items[index];
        struct span field = {row->source.offset,
                             row->source.is_flexible ? ENDLESS : row->source.offset + row->source.size};
        if (use->bytes.end <= period && (field.end <= use->bytes.start || field.start >= use->bytes.end))
            continue;
        uint64_t bytes =
            bytes_below(use->bytes.end, field, period) - bytes_below(use->bytes.start, field, period);
        if (!bytes) continue;
        uint64_t times = use->count * (elements_below(use->bytes.end, field.start, period) -
                                       elements_below(use->bytes.start, field.end - 1, period));
        if (!add_field_access(&usage->accesses, use->place_id, index, use, times, bytes) ||
            (use->caller_id && !add_field_access(&usage->inlined, use->caller_id, index, use, times, bytes)))
            return false;
        counts_record(&row->counts, use->access_site->mode, times, use->count * bytes);
        if (is_copy) row->copying_reads += times;
    }
    return true;
}

static void count_use(struct counts *counts, const struct use *use) {
    counts_record(counts, use->access_site->mode, use->count,
                  use->count * (use->bytes.end - use->bytes.start));
}

static bool add_variable_access(struct line_accesses *accesses, uint32_t place, uint32_t id,
                                const struct use *use) {
    struct variable_access *access =
        ARRAY_AT_KEY(&accesses->variables, &accesses->variable_index, place_key(use, id, place));
    if (!access) return false;
    *access = (struct variable_access){id, use->function_id, place, access->counts};
    count_use(&access->counts, use);
    return true;
}

static bool add_to_variable(struct summing *summing, uint32_t id, const struct use *use) {
    struct usage *usage = summing->usage;
    count_use(&usage->variables.items[id - 1].counts, use);
    return add_variable_access(&usage->accesses, use->place_id, id, use) &&
           (!use->caller_id || add_variable_access(&usage->inlined, use->caller_id, id, use));
}

static bool add_touch(struct summing *summing, const struct touch *touch) {
    const struct meaning *meaning = &summing->meanings.items[touch->home];
    const struct home *home = &HOMES[touch->home];
    const struct access_site *access_site = &ACCESS_SITES[touch->access_site];
    struct use use = {
        .access_site = access_site,
        .count = touch->is_implied    ? accesses_counted_executions(access_site->bb)
                 : touch->group_count ? *touch->group_count
                                      : touch->count,
        .bytes = {touch->offset, (uint64_t)touch->offset + touch->size},
        .site_id = home->kind == HOME_SITE ? home->owner : 0,
        .function_id = costs_function_of(&BASIC_BLOCKS[access_site->bb]),
        .place_id = costs_place_of(&BASIC_BLOCKS[access_site->bb], access_site->instruction),
        .caller_id = costs_caller_of(&BASIC_BLOCKS[access_site->bb], access_site->instruction),
    };
    if (!use.count || (meaning->is_single && touch->is_later)) return true;
    if (meaning->is_single) use.bytes.end = min_u64(use.bytes.end, home->period);
    if (meaning->variable_id && !add_to_variable(summing, meaning->variable_id, &use)) return false;
    return !meaning->type_id ||
           add_to_fields(summing, &summing->usage->types.items[meaning->type_id - 1], &use);
}

// A memcpy that leaves out some field is after the values of the others.
static void keep_whole_copies(struct usage *usage, const struct type_row *type) {
    struct field_row *first = &usage->fields.items[type->first_field],
                     *end = first + type->source->fields.count;
    bool is_whole = true;
    for (struct field_row *field = first; field < end; field++)
        if (field->source.name && field->source.size && !field->copying_reads) is_whole = false;
    for (struct field_row *field = first; !is_whole && field < end; field++) field->copying_reads = 0;
}

static bool is_read(const struct field_row *field) {
    return field->counts.accesses[READ] > field->copying_reads;
}

// A member that is read in one type on the heap cannot be dropped from another that holds it too.
static bool mark_fields_that_stay(struct usage *usage) {
    struct key_index read = {0};
    bool is_done = true;
    for (size_t i = 0; is_done && i < usage->fields.count; i++) {
        const struct field_row *field = &usage->fields.items[i];
        if (is_read(field) && usage->types.items[field->type_id - 1].site_id)
            is_done = key_index_position(&read, field->source.member_key) != SIZE_MAX;
    }
    for (size_t i = 0; i < usage->fields.count; i++) {
        struct field_row *field = &usage->fields.items[i];
        field->must_stay =
            field->source.name && !is_read(field) &&
            (field->source.is_runtime || key_index_find(&read, field->source.member_key) != SIZE_MAX);
    }
    key_index_deinit(&read);
    return is_done;
}

static bool sum(struct summing *summing, struct picoql_scan *scan) {
    if (!ARRAY_EXTEND(&summing->meanings, HOME_COUNT)) return false;
    for (uint32_t id = 1; id < HOME_COUNT; id++)
        if (!(HOMES[id].kind == HOME_SITE ? add_site_home : add_variable)(summing, &HOMES[id],
                                                                          &summing->meanings.items[id]))
            return false;
    for (uint32_t id = 1; id < SITE_COUNT; id++)
        if (!add_site(summing, id)) return false;
    for (uint32_t id = 1; id < TOUCH_COUNT; id++)
        if ((scan && picoql_scan_stopped(scan)) || !add_touch(summing, &TOUCHES[id])) return false;
    for (size_t i = 0; i < summing->usage->types.count; i++)
        keep_whole_copies(summing->usage, &summing->usage->types.items[i]);
    return mark_fields_that_stay(summing->usage);
}

static bool build_usage(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot;
    if (!analysis_is_on(ANALYSIS_variables)) return true;
    struct summing summing = {.usage = data};
    binaries_lock();
    bool is_built = sum(&summing, scan);
    binaries_unlock();
    free(summing.meanings.items);
    key_index_deinit(&summing.variables);
    key_index_deinit(&summing.types);
    return is_built;
}

static void release_accesses(struct line_accesses *accesses) {
    free(accesses->variables.items);
    free(accesses->fields.items);
    key_index_deinit(&accesses->variable_index);
    key_index_deinit(&accesses->field_index);
}

static void release_usage(void *data) {
    struct usage *usage = data;
    free(usage->variables.items);
    free(usage->types.items);
    free(usage->fields.items);
    release_accesses(&usage->accesses);
    release_accesses(&usage->inlined);
}

struct derived derived_usage = DERIVED(struct usage, build_usage, release_usage);
