// Where a function keeps its variables: on the stack, and for pointers, in registers.
#include "memq/symbols/types/data_private.h"

// With a frame pointer, the return address and the caller's frame pointer lie above it.
enum { FRAME_POINTER_DEPTH = 16 };

struct reading {
    struct binary *binary;
    struct frame_layout *layout;
    uint8_t base;  // the operation that gives the function's frame base
    bool is_depth_unknown;
    int64_t depth;
    struct data_rounding rounding;
};

struct enclosure {
    Dwarf_Die owner;
    Dwarf_Die *block;  // NULL for the whole machine function
};

static bool from_stack_pointer(const struct reading *reading, struct data_slot *slot) {
    slot->offset -= reading->depth;
    if (!reading->depth) slot->anchor = ANCHOR_STACK_POINTER;
    return !reading->is_depth_unknown;
}

// Memory that another register points to holds the variable's value, but belongs to something else.
static bool locate(const struct reading *reading, const Dwarf_Op *op, struct data_slot *slot) {
    slot->anchor = ANCHOR_FRAME;
    slot->offset = op->number;
    slot->rounding = (struct data_rounding){0};
    bool is_based = op->atom == DW_OP_fbreg;
    if (op->atom == DW_OP_breg7 || (is_based && reading->base == DW_OP_reg7))
        return from_stack_pointer(reading, slot);
    if (is_based && reading->base != DW_OP_reg6) return reading->base == DW_OP_call_frame_cfa;
    slot->offset -= FRAME_POINTER_DEPTH;
    slot->rounding = reading->rounding;
    return is_based ||
           (op->atom == DW_OP_breg6 && (reading->base == DW_OP_reg6 || reading->rounding.alignment));
}

// One entry of a variable's location list.
struct stay {
    uint64_t start, end;
    Dwarf_Op *ops;
    size_t count;
    bool is_fixed;
};

static bool describe(struct reading *reading, Dwarf_Die *die, struct enclosure *enclosure,
                     struct data_variable *variable) {
    if (variable->name) return true;
    variable->kind = dwarf_tag(die) == DW_TAG_variable ? VARIABLE_LOCAL : VARIABLE_PARAMETER;
    return data_describe(reading->binary, die, binary_source_name(reading->binary, enclosure->owner),
                         variable);
}

static void add_slots(struct reading *reading, Dwarf_Die *die, struct enclosure *enclosure,
                      const struct stay *stay, struct data_slot *slot) {
    slot->code_start = stay->start;
    slot->code_end = stay->end;
    slot->is_fixed = stay->is_fixed;
    slot->skipped = 0;
    for (size_t first = 0, last = 0; first < stay->count; first = ++last) {
        for (; last < stay->count && stay->ops[last].atom != DW_OP_piece; last++)
            if (stay->ops[last].atom == DW_OP_bit_piece) return;
        uint64_t piece = last < stay->count ? stay->ops[last].number : 0;
        if (last == first + 1 && locate(reading, &stay->ops[first], slot) &&
            describe(reading, die, enclosure, &slot->variable)) {
            slot->size = piece ? piece : slot->variable.size;
            (void)DATA_CHECK(reading->binary, ARRAY_PUSH(&reading->layout->slots, *slot));
        }
        slot->skipped += piece;
    }
}

static void add_pointer(struct reading *reading, Dwarf_Die *die, const struct enclosure *enclosure,
                        const struct stay *stay) {
    if (!stay->count) return;
    bool is_sum = stay->count == 2 && stay->ops[1].atom == DW_OP_stack_value;
    struct register_pointer pointer = {
        .code_start = stay->start,
        .code_end = stay->end,
        .number = stay->ops->atom - (is_sum ? DW_OP_breg0 : DW_OP_reg0),
        .addend = is_sum ? stay->ops->number : 0,
        .target = *die,
        .owner = enclosure->owner,
    };
    if ((is_sum || stay->count == 1) && pointer.number < DWARF_REGISTERS && die_to_type(&pointer.target) &&
        type_to_target(&pointer.target))
        (void)DATA_CHECK(reading->binary, ARRAY_PUSH(&reading->layout->pointers, pointer));
}

// A variable with a single location has it throughout its block. Outside, the slot may be another's.
static void add_variable(struct reading *reading, Dwarf_Die *die, struct enclosure *enclosure) {
    Dwarf_Attribute location;
    if (!dwarf_attr(die, DW_AT_location, &location)) return;
    struct data_slot slot = {0};
    struct stay stay;
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_getlocations(&location, at, &base, &stay.start, &stay.end, &stay.ops,
                                                    &stay.count)) > 0;) {
        stay.is_fixed = stay.start == 0 && stay.end == UINT64_MAX;
        bool is_bounded = stay.is_fixed && enclosure->block;
        ptrdiff_t range = 0;
        do {
            if (is_bounded &&
                (range = dwarf_ranges(enclosure->block, range, &base, &stay.start, &stay.end)) <= 0)
                break;
            if (stay.start >= stay.end) continue;
            add_slots(reading, die, enclosure, &stay, &slot);
            add_pointer(reading, die, enclosure, &stay);
        } while (is_bounded);
    }
}

static bool has_code(Dwarf_Die *die) {
    return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

static void read_scope(struct reading *reading, Dwarf_Die *scope, struct enclosure enclosure, int depth) {
    Dwarf_Die first, die;
    if (depth == MAX_DIE_DEPTH || dwarf_child(scope, &first) != 0) return;
    die = first;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) add_variable(reading, &die, &enclosure);
    } while (dwarf_siblingof(&die, &die) == 0);
    die = first;
    do {
        int tag = dwarf_tag(&die);
        struct enclosure inner = {tag == DW_TAG_inlined_subroutine ? die : enclosure.owner,
                                  has_code(&die) ? &die : enclosure.block};
        if (tag == DW_TAG_GNU_formal_parameter_pack ||
            ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) && has_code(&die)))
            read_scope(reading, &die, inner, depth + 1);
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
    struct instance *instance = frame_instance_at(binary, address, &unit);
    while (instance && instance->parent != NO_INSTANCE)
        instance = inline_tree_parent(&unit->inlines, instance);
    return instance;
}

const struct frame_layout *frame_layout_of(struct binary *binary, uint32_t function) {
    uint64_t entry = binary_function_entry(binary, function);
    struct instance *instance = frame_function_at(binary, entry);
    if (!instance) return NULL;
    struct frame_layout *layout = record_pool_get(binary->data.frames, instance, sizeof *layout);
    if (!DATA_CHECK(binary, layout) || layout->is_read) return layout;
    layout->is_read = true;

    struct reading reading = {.binary = binary, .layout = layout};
    Dwarf_Attribute base;
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_getlocation(dwarf_attr(&instance->die, DW_AT_frame_base, &base), &ops, &count) == 0 &&
        count == 1)
        reading.base = ops->atom;
    reading.is_depth_unknown = reading.base == DW_OP_reg7 && !frame_depth(binary, entry, &reading.depth);
    reading.rounding = frame_rounding(binary, entry);
    read_scope(&reading, &instance->die, (struct enclosure){.owner = instance->die}, 0);
    return layout;
}

size_t data_slots(struct binary *binary, uint32_t function, const struct data_slot **slots) {
    const struct frame_layout *layout = frame_layout_of(binary, function);
    *slots = layout ? layout->slots.items : NULL;
    return layout ? layout->slots.count : 0;
}
