#include "picoql/tests/tables.h"

#include "picoql/tests/fixture.h"

static bool list_items(struct picoql_scan *scan, struct picoql_array *rows) {
    const struct host *owner = scan->context;
    *rows = PICOQL_ARRAY(owner->items, ITEM_COUNT);
    return true;
}

static bool list_pointers(struct picoql_scan *scan, struct picoql_array *rows) {
    static _Thread_local const struct item *pointers[ITEM_COUNT];
    const struct host *owner = scan->context;
    for (int i = 0; i < ITEM_COUNT; i++) pointers[i] = owner->items[i].hidden ? NULL : &owner->items[i];
    *rows = PICOQL_POINTER_ARRAY(pointers, ITEM_COUNT);
    return true;
}

static bool is_hidden(void *context, const void *row) {
    (void)context;
    return ((const struct item *)row)->hidden;
}

static const void *find_item(void *context, int64_t id) {
    const struct host *owner = context;
    for (int i = 0; i < ITEM_COUNT; i++)
        if (owner->items[i].id == id) return &owner->items[i];
    return NULL;
}

struct stream {
    int position;
    struct picoql_bounds id, family;
    struct item row;
};

static bool start_stream(struct picoql_scan *scan, void *state) {
    host.starts++;
    *(struct stream *)state =
        (struct stream){.id = picoql_scan_bounds(scan, "id"), .family = picoql_scan_bounds(scan, "family")};
    return true;
}

static bool within(struct picoql_bounds bounds, int64_t value) {
    return value >= bounds.low && value <= bounds.high;
}

static const void *next_item(struct picoql_scan *scan, void *state) {
    (void)scan;
    struct stream *stream = state;
    while (stream->position < ITEM_COUNT) {
        stream->row = host.items[stream->position++];
        if (!within(stream->id, stream->row.id) || !within(stream->family, stream->row.family)) continue;
        host.rows_read++;
        return &stream->row;
    }
    return NULL;
}

static const char *flows_unavailable(void *context, bool saving) {
    (void)saving;
    return ((const struct host *)context)->flows_reason;
}

#define ID(...) PICOQL_INT(struct item, id, "Its number.", __VA_ARGS__)
#define FAMILY(...) PICOQL_INT(struct item, family, "Its family.", __VA_ARGS__)
#define OTHERS                                                                                               \
    PICOQL_INT(struct item, colour, "Its colour.", PICOQL_NULL_IF(-1)),                                      \
        PICOQL_DOUBLE(struct item, weight, "Its weight."), PICOQL_STRING(struct item, name, "Its name.")
#define STREAM                                                                                               \
    {                                                                                                        \
        .state_size = sizeof(struct stream), .row_size = sizeof(struct item), .start = start_stream,         \
        .next = next_item                                                                                    \
    }

static const struct picoql_table items = {
    .name = "items",
    .doc = "Found by id.",
    .array = list_items,
    .skip = is_hidden,
    .columns = PICOQL_COLUMNS(ID(.unique = true, .find = find_item), FAMILY(.indexed = true), OTHERS),
};

static const struct picoql_table sorted = {
    .name = "sorted",
    .doc = "Bisected.",
    .array = list_pointers,
    .columns = PICOQL_COLUMNS(ID(.pushdown = PICOQL_SORTED), FAMILY(), OTHERS),
};

static const struct picoql_table streamed = {
    .name = "streamed",
    .doc = "With no pushdown.",
    .cursor = STREAM,
    .skip = is_hidden,
    .columns = PICOQL_COLUMNS(ID(), FAMILY(), OTHERS),
};

static const struct picoql_table bounded = {
    .name = "bounded",
    .doc = "Narrowed by its source.",
    .cursor = STREAM,
    .skip = is_hidden,
    .columns = PICOQL_COLUMNS(ID(.pushdown = PICOQL_RANGE), FAMILY(.pushdown = PICOQL_KEY), OTHERS),
};

static const struct picoql_table flows = {
    .name = "flows",
    .doc = "Off at first.",
    .array = list_items,
    .unavailable = flows_unavailable,
    .columns = PICOQL_COLUMNS(ID()),
};

const struct picoql_table *const test_tables[] = {&items, &sorted, &streamed, &bounded, &flows, NULL};

const char *const test_views[] = {
    "-- Not part of any doc.\n"
    "\n"
    "-- The heavy; of\n"
    "-- the labelled.\n"
    "-- extends: labelled\n"
    "CREATE VIEW heavy AS SELECT id, label FROM labelled WHERE weight > 1;\n"
    "-- Items with labels.\r\n"
    "-- extends: items\r\n"
    "CREATE VIEW labelled AS\r\n"
    "SELECT i.*, 1 AS _private,\r\n"
    "       name || ' -- TEXT: ;' AS \"label\"  -- TEXT: Its name,\r\n"
    "                                          -- decorated.\r\n"
    "FROM items i;",
    "-- How many flow.\n"
    "CREATE VIEW flow_count (\n"
    "    n  -- INTEGER: The count.\n"
    ") AS SELECT (SELECT count(*) FROM flows)",
    NULL,
};
