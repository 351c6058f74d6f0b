// Where a function keeps its variables: on the stack, and for pointers, in registers.
#include "memq/arch/linkage.h"
#include "memq/symbols/types/data_private.h"

// The state of a walk over one function's DWARF.
struct function_walk {
    struct binary *binary;
    struct frame_layout *layout;
    uint8_t base;  // the operation that gives the function's frame base
    bool is_depth_unknown;
    int64_t depth;  // see frame_depth
    struct data_rounding rounding;
};

struct enclosing_scope {
    Dwarf_Die owner;   // the function or inlined call
    Dwarf_Die *block;  // NULL for the whole machine function
};

static bool from_stack_pointer(const struct function_walk *walk, struct data_slot *slot) {
    slot->offset -= walk->depth;
    if (!walk->depth) slot->anchor = ANCHOR_STACK_POINTER;
    return !walk->is_depth_unknown;
}

// False for a location that is relative to any other register: such memory holds the variable's value, but
// is not part of the frame.
static bool locate(const struct function_walk *walk, const Dwarf_Op *op, struct data_slot *slot) {
    slot->anchor = ANCHOR_FRAME;
    slot->offset = op->number;
    slot->rounding = (struct data_rounding){0};
    bool is_based = op->atom == DW_OP_fbreg;
    unsigned frame_base = walk->base - DW_OP_reg0,
             base = is_based ? frame_base : (unsigned)op->atom - DW_OP_breg0;
    if (base == linkage.stack_pointer) return from_stack_pointer(walk, slot);
    if (base != linkage.frame_pointer) return is_based && walk->base == DW_OP_call_frame_cfa;
    slot->offset += linkage.frame_pointer_offset;
    slot->rounding = walk->rounding;
    return frame_base == linkage.frame_pointer || walk->rounding.alignment;
}

// One entry of a variable's location list.
struct location_entry {
    uint64_t start, end;
    Dwarf_Op *ops;
    size_t count;
    bool is_fixed;
};

static bool describe(struct function_walk *walk, Dwarf_Die *die, struct enclosing_scope *enclosing,
                     struct data_variable *variable) {
    if (variable->name) return true;
    variable->kind = dwarf_tag(die) == DW_TAG_variable ? VARIABLE_LOCAL : VARIABLE_PARAMETER;
    return data_describe(walk->binary, die, binary_source_name(walk->binary, enclosing->owner), variable);
}

static void add_slots(struct function_walk *walk, Dwarf_Die *die, struct enclosing_scope *enclosing,
                      const struct location_entry *entry, struct data_slot *slot) {
    slot->code_start = entry->start;
    slot->code_end = entry->end;
    slot->is_fixed = entry->is_fixed;
    slot->skipped = 0;
    for (size_t first = 0, last = 0; first < entry->count; first = ++last) {
        for (; last < entry->count && entry->ops[last].atom != DW_OP_piece; last++)
            if (entry->ops[last].atom == DW_OP_bit_piece) return;
        uint64_t piece = last < entry->count ? entry->ops[last].number : 0;
        if (last == first + 1 && locate(walk, &entry->ops[first], slot) &&
            describe(walk, die, enclosing, &slot->variable)) {
            slot->size = piece ? piece : slot->variable.size;
            (void)DATA_CHECK(walk->binary, ARRAY_PUSH(&walk->layout->slots, *slot));
        }
        slot->skipped += piece;
    }
}

static void add_pointer(struct function_walk *walk, Dwarf_Die *die, const struct enclosing_scope *enclosing,
                        const struct location_entry *entry) {
    if (!entry->count) return;
    bool is_sum = entry->count == 2 && entry->ops[1].atom == DW_OP_stack_value;
    struct register_pointer pointer = {
        .code_start = entry->start,
        .code_end = entry->end,
        .number = entry->ops->atom - (is_sum ? DW_OP_breg0 : DW_OP_reg0),
        .addend = is_sum ? entry->ops->number : 0,
        .target = *die,
        .owner = enclosing->owner,
    };
    if ((is_sum || entry->count == 1) && pointer.number < linkage.general_registers &&
        die_to_type(&pointer.target) && type_to_target(&pointer.target))
        (void)DATA_CHECK(walk->binary, ARRAY_PUSH(&walk->layout->pointers, pointer));
}

// A variable with a single location has it throughout its block. Outside, the slot may be another's.
static void add_variable(struct function_walk *walk, Dwarf_Die *die, struct enclosing_scope *enclosing) {
    Dwarf_Attribute location;
    if (!dwarf_attr(die, DW_AT_location, &location)) return;
    struct data_slot slot = {0};
    struct location_entry entry;
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_getlocations(&location, at, &base, &entry.start, &entry.end,
                                                    &entry.ops, &entry.count)) > 0;) {
        entry.is_fixed = entry.start == 0 && entry.end == UINT64_MAX;
        bool is_bounded = entry.is_fixed && enclosing->block;
        ptrdiff_t range = 0;
        do {
            if (is_bounded &&
                (range = dwarf_ranges(enclosing->block, range, &base, &entry.start, &entry.end)) <= 0)
                break;
            if (entry.start >= entry.end) continue;
            add_slots(walk, die, enclosing, &entry, &slot);
            add_pointer(walk, die, enclosing, &entry);
        } while (is_bounded);
    }
}

static bool has_code(Dwarf_Die *die) {
    return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

static void read_scope(struct function_walk *walk, Dwarf_Die *scope, struct enclosing_scope enclosing,
                       int depth) {
    Dwarf_Die first, die;
    if (depth == MAX_DIE_DEPTH || dwarf_child(scope, &first) != 0) return;
    die = first;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) add_variable(walk, &die, &enclosing);
    } while (dwarf_siblingof(&die, &die) == 0);
    die = first;
    do {
        int tag = dwarf_tag(&die);
        struct enclosing_scope inner = {tag == DW_TAG_inlined_subroutine ? die : enclosing.owner,
                                        has_code(&die) ? &die : enclosing.block};
        if (tag == DW_TAG_GNU_formal_parameter_pack ||
            ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) && has_code(&die)))
            read_scope(walk, &die, inner, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

struct instance *frame_instance_at(struct binary *binary, uint64_t address, struct unit **unit) {
    if (!data_open(binary) || !DATA_CHECK(binary, debug_info_unit_at(&binary->debug, address, unit)) ||
        !*unit)
        return NULL;
    return inline_tree_instance_at(&(*unit)->inlines, address);
}

struct instance *frame_function_at(struct binary *binary, uint64_t address) {
    struct unit *unit;
    return frame_instance_at(binary, address, &unit) ? inline_tree_function_at(&unit->inlines, address)
                                                     : NULL;
}

const struct frame_layout *frame_layout_of(struct binary *binary, uint32_t function) {
    uint64_t entry = binary_function_entry(binary, function);
    struct instance *instance = frame_function_at(binary, entry);
    if (!instance) return NULL;
    struct frame_layout *layout = record_pool_get(binary->data.frames, instance, sizeof *layout);
    if (!DATA_CHECK(binary, layout) || layout->is_read) return layout;
    layout->is_read = true;

    struct function_walk walk = {.binary = binary, .layout = layout, .base = die_frame_base(&instance->die)};
    walk.is_depth_unknown =
        walk.base == DW_OP_reg0 + linkage.stack_pointer && !frame_depth(binary, entry, &walk.depth);
    walk.rounding = frame_rounding(binary, entry);
    read_scope(&walk, &instance->die, (struct enclosing_scope){.owner = instance->die}, 0);
    return layout;
}

size_t data_slots(struct binary *binary, uint32_t function, const struct data_slot **slots) {
    const struct frame_layout *layout = frame_layout_of(binary, function);
    *slots = layout ? layout->slots.items : NULL;
    return layout ? layout->slots.count : 0;
}
