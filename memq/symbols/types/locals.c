#include "memq/symbols/types/locals.h"

#include "memq/arch/linkage.h"
#include "memq/symbols/types/data_private.h"

struct search {
    uint64_t address;
    bool is_in_frame;
    int64_t wanted;  // a register's number, or an offset
    int64_t frame_base, stack_offset;
    uint64_t head, changing;  // for locals_cancel_out, whose latch is `address`
    bool has_seen_variable, cancels_out;
    struct local found;
    struct binary *binary;
};

void locals_enable(struct binary *binary) { binary->has_locals = !binary->info.is_runtime; }

static bool function_at(struct binary *binary, uint64_t address, Dwarf_Die *die) {
    struct unit *unit = NULL;
    if (!binary || !binary->has_locals || !binary->info.has_debug_info) return false;
    binary_read_all(binary);
    if (binary->debug_problem || !debug_info_unit_at(&binary->debug, address, &unit) || !unit) return false;
    const struct instance *instance = inline_tree_function_at(&unit->inlines, address);
    if (instance) *die = instance->die;
    return instance;
}

static bool holds(const struct search *search, const Dwarf_Op *op, uint64_t size) {
    if (!search->is_in_frame)
        return op->atom == DW_OP_regx ? op->number == (uint64_t)search->wanted
                                      : op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31 &&
                                            op->atom - DW_OP_reg0 == search->wanted;
    if (op->atom != DW_OP_fbreg && op->atom != DW_OP_breg0 + linkage.stack_pointer) return false;
    return search->wanted - (op->atom == DW_OP_fbreg ? search->frame_base : search->stack_offset) -
               op->number <
           size;
}

static bool is_constant(const Dwarf_Op *ops, size_t count) {
    return count == 1 ? ops->atom == DW_OP_implicit_value
                      : count == 2 && ops->atom >= DW_OP_const1u && ops->atom <= DW_OP_lit31;
}

// Such a variable goes through a few constants. Or it starts in an unchanging register and then has no
// location, or none until it is back in that register for the latch.
static bool cancels_out(const struct search *search, Dwarf_Attribute *location) {
    Dwarf_Addr base, start, end;
    Dwarf_Op *ops;
    size_t count, entries = 0, constant_bytes = 0, located_bytes = 0;
    unsigned first = 0;  // the operation that names its register at the head
    bool stays = true;
    for (ptrdiff_t next = 0;
         (next = dwarf_getlocations(location, next, &base, &start, &end, &ops, &count)) > 0;) {
        if (start < search->head) start = search->head;
        if (end > search->address) end = search->address + 1;
        if (start >= end) continue;
        if (is_constant(ops, count)) constant_bytes += end - start;
        if (!entries++ && start == search->head && count == 1) first = ops->atom;
        stays &= count == 1 && ops->atom == first && (entries == 1 || end > search->address);
        located_bytes += end - start;
    }
    uint64_t length = search->address - search->head;
    if (stays && first >= DW_OP_reg0 && first <= DW_OP_reg31)
        return located_bytes <= length && !(search->changing >> (first - DW_OP_reg0) & 1);
    return entries > 1 && constant_bytes > length;
}

// LLVM turns `odd = !odd` into the counter's lowest bit, and rustc then gives the flag no location at all.
static bool is_lost_flag(const struct search *search, Dwarf_Die *scope, Dwarf_Die *variable) {
    Dwarf_Die type = *variable;
    return dwarf_tag(variable) == DW_TAG_variable && !dwarf_hasattr(variable, DW_AT_location) &&
           !dwarf_hasattr_integrate(variable, DW_AT_const_value) &&
           dwarf_haspc(scope, search->head - 1) == 1 && die_to_type(&type) &&
           die_number(&type, DW_AT_encoding) == DW_ATE_boolean;
}

// 1 when it is unknown. libdw cannot size an array that dwz moved to a unit with no language.
static uint64_t variable_size(struct binary *binary, Dwarf_Die *variable) {
    Dwarf_Die type = *variable;
    Dwarf_Word size;
    if (!die_to_type(&type)) return 1;
    if (dwarf_aggregate_size(&type, &size) == 0) return size;
    size = die_is_in_fortran_unit(variable) ? 0 : type_size(binary, type);
    return size ? size : 1;
}

// Of several, the one declared first wins, since the others are copies of it in inlined calls and inner
// blocks.
static void consider(struct search *search, Dwarf_Die *die, bool is_inner) {
    Dwarf_Attribute location;
    Dwarf_Op *ops;
    size_t count;
    search->has_seen_variable = true;
    if (!dwarf_attr(die, DW_AT_location, &location)) return;
    if (search->head) search->cancels_out |= cancels_out(search, &location);
    if (dwarf_getlocation_addr(&location, search->address, &ops, &count, 1) != 1 || count != 1) return;
    uint64_t size = variable_size(search->binary, die);
    if (!holds(search, ops, size) || (search->found.name && search->found.is_inner <= is_inner)) return;
    int line = 0;
    dwarf_decl_line(die, &line);
    search->found = (struct local){die_string(die, DW_AT_name), size, line, is_inner};
}

static void search_scope(struct search *search, Dwarf_Die *scope, bool is_inner, int depth) {
    Dwarf_Die first;
    if (depth == MAX_DIE_DEPTH || dwarf_child(scope, &first) != 0) return;
    Dwarf_Die die = first;
    do {
        if (dwarf_tag(&die) == DW_TAG_variable || dwarf_tag(&die) == DW_TAG_formal_parameter)
            consider(search, &die, is_inner);
        if (search->head) search->cancels_out |= is_lost_flag(search, scope, &die);
    } while (dwarf_siblingof(&die, &die) == 0);
    if (search->found.name && !search->found.is_inner) return;
    die = first;
    do {
        if (dwarf_tag(&die) != DW_TAG_lexical_block && dwarf_tag(&die) != DW_TAG_inlined_subroutine) continue;
        bool is_outside = dwarf_haspc(&die, search->address) != 1;
        if (!is_outside || search->is_in_frame) search_scope(search, &die, is_outside, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static struct search run(struct binary *binary, struct search search) {
    Dwarf_Die function;
    if (!function_at(binary, search.address, &function)) return search;
    unsigned base = die_frame_base(&function) - DW_OP_reg0;
    if (base == linkage.frame_pointer) search.frame_base = linkage.frame_pointer_offset;
    if (base == linkage.stack_pointer) search.frame_base = search.stack_offset;
    search.binary = binary;
    search_scope(&search, &function, false, 0);
    return search;
}

bool locals_are_known(struct binary *binary, uint64_t address) {
    return run(binary, (struct search){address, .wanted = -1}).has_seen_variable;
}

struct local locals_in_register(struct binary *binary, uint64_t address, unsigned number) {
    return run(binary, (struct search){address, .wanted = number}).found;
}

struct local locals_in_frame(struct binary *binary, uint64_t address, int64_t offset, int64_t stack_offset) {
    return run(binary, (struct search){address, true, offset, .stack_offset = stack_offset}).found;
}

bool locals_cancel_out(struct binary *binary, uint64_t head, uint64_t latch, uint64_t changing) {
    struct search search = {latch, .wanted = -1, .head = head, .changing = changing};
    return head < latch && run(binary, search).cancels_out;
}

unsigned locals_results(struct binary *binary, uint64_t address) {
    enum { ANY = RESULT_INTEGER | RESULT_FLOATING };
    Dwarf_Die function, type;
    Dwarf_Attribute attribute;
    if (!function_at(binary, address, &function)) return ANY;
    // With -g1, no function has a type.
    if (!dwarf_formref_die(dwarf_attr_integrate(&function, DW_AT_type, &attribute), &type))
        return dwarf_hasattr_integrate(&function, DW_AT_prototyped) || locals_are_known(binary, address)
                   ? 0
                   : ANY;
    if (dwarf_peel_type(&type, &type) != 0 || dwarf_tag(&type) != DW_TAG_base_type) return ANY;
    uint64_t encoding = die_number(&type, DW_AT_encoding);
    return encoding == DW_ATE_float || encoding == DW_ATE_complex_float ? RESULT_FLOATING : RESULT_INTEGER;
}
