#include "memq/symbols/dwarf/inline_tree.h"

#include <stdlib.h>

#include "memq/symbols/dwarf/die_scanner.h"

struct extent {
    uint64_t start;
    uint64_t end;
    uint32_t instance;
};

struct walk {
    struct inline_tree *tree;
    const struct code_map *code;
    bool classes_hold_code;
    ARRAY(struct extent) extents;  // parents before their children
};

// Sets `*added` to the new instance, or to NO_INSTANCE if the entry has no code that the linker kept.
static bool add_instance(struct walk *walk, Dwarf_Die *die, uint32_t parent, uint32_t *added) {
    struct instance instance = {.parent = parent, .machine_function = BINARY_NO_FUNCTION};
    struct extent extent = {.instance = walk->tree->instances.count};
    *added = NO_INSTANCE;
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &extent.start, &extent.end)) > 0;) {
        const struct binary_range *range = code_map_range_at(walk->code, extent.start);
        if (!range || extent.start >= extent.end) continue;
        if (!ARRAY_PUSH(&walk->extents, extent)) return false;
        if (parent == NO_INSTANCE && range->start == extent.start)
            instance.machine_function = range->function;
        *added = extent.instance;
    }
    // An inlined call with no code of its own can still hold calls that have some.
    if (*added == NO_INSTANCE && parent == NO_INSTANCE) return true;
    *added = extent.instance;
    instance.die = *die;
    if (parent != NO_INSTANCE) {
        instance.call_file = die_number(die, DW_AT_call_file);
        instance.call_line = die_number(die, DW_AT_call_line);
    }
    return ARRAY_PUSH(&walk->tree->instances, instance);
}

static bool may_hold_code(const struct walk *walk, int tag) {
    return tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module ||
           tag == DW_TAG_try_block || tag == DW_TAG_catch_block ||
           (walk->classes_hold_code && (tag_is_class(tag) || tag == DW_TAG_enumeration_type));
}

// `*inner` is the instance around the entry, and becomes that of its children.
static bool visit_entry(struct walk *walk, struct die_scanner *scanner, uint32_t *inner) {
    const struct die_shape *shape = scanner->shape;
    if (shape->tag == DW_TAG_subprogram) {
        scanner->skips_children = shape->is_declaration && !walk->classes_hold_code;
        *inner = NO_INSTANCE;
        return scanner->skips_children || !shape->has_addresses ||
               add_instance(walk, &scanner->die, NO_INSTANCE, inner);
    }
    if (shape->tag == DW_TAG_inlined_subroutine && *inner != NO_INSTANCE)
        return add_instance(walk, &scanner->die, *inner, inner);
    scanner->skips_children = !may_hold_code(walk, shape->tag);
    return true;
}

static bool walk_unit(struct walk *walk, Dwarf_Die *unit) {
    uint32_t around[MAX_DIE_DEPTH + 1] = {NO_INSTANCE};  // by depth
    struct die_scanner scanner;
    bool ok = true;
    for (die_scanner_init(&scanner, unit); ok && die_scanner_next(&scanner);) {
        around[scanner.depth + 1] = around[scanner.depth];
        ok = visit_entry(walk, &scanner, &around[scanner.depth + 1]);
    }
    return die_scanner_finish(&scanner) && ok;
}

// Cuts the addresses into spans at every end of an extent.
static bool cut_spans(struct inline_tree *tree, const struct extent *extents, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!ARRAY_PUSH(&tree->spans, (struct instance_span){extents[i].start, NO_INSTANCE}) ||
            !ARRAY_PUSH(&tree->spans, (struct instance_span){extents[i].end, NO_INSTANCE}))
            return false;
    ARRAY_SORT(&tree->spans, compare_addresses);
    size_t kept = 0;
    for (size_t i = 0; i < tree->spans.count; i++)
        if (kept == 0 || tree->spans.items[i].start != tree->spans.items[kept - 1].start)
            tree->spans.items[kept++] = tree->spans.items[i];
    tree->spans.count = kept;
    return true;
}

// Children come later in `extents`, so each span ends up with its innermost instance.
static void assign_spans(struct inline_tree *tree, const struct extent *extents, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (struct instance_span *span = ARRAY_FLOOR(&tree->spans, extents[i].start);
             span->start < extents[i].end; span++)
            span->instance = extents[i].instance;
}

bool inline_tree_init(struct inline_tree *tree, Dwarf_Die *unit, const struct code_map *code) {
    *tree = (struct inline_tree){0};
    struct walk walk = {.tree = tree, .code = code, .classes_hold_code = !die_is_in_c_unit(unit)};
    bool ok = walk_unit(&walk, unit) && cut_spans(tree, walk.extents.items, walk.extents.count);
    if (ok) assign_spans(tree, walk.extents.items, walk.extents.count);
    free(walk.extents.items);
    return ok;
}

void inline_tree_deinit(struct inline_tree *tree) {
    free(tree->instances.items);
    free(tree->spans.items);
    *tree = (struct inline_tree){0};
}

struct instance *inline_tree_instance_at(const struct inline_tree *tree, uint64_t address) {
    const struct instance_span *span = ARRAY_FLOOR(&tree->spans, address);
    return span && span->instance != NO_INSTANCE ? &tree->instances.items[span->instance] : NULL;
}

struct instance *inline_tree_function_at(const struct inline_tree *tree, uint64_t address) {
    struct instance *instance = inline_tree_instance_at(tree, address);
    while (instance && instance->parent != NO_INSTANCE) instance = inline_tree_parent(tree, instance);
    return instance;
}

struct instance *inline_tree_parent(const struct inline_tree *tree, const struct instance *instance) {
    return instance->parent == NO_INSTANCE ? NULL : &tree->instances.items[instance->parent];
}
