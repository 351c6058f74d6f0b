// Steps from a variable to its members and elements.
#include "memq/symbols/types/data_private.h"

// Looks in its bases and unnamed members too, where its own members hide theirs.
static bool find_member(struct binary *binary, Dwarf_Die type, const char *name, size_t length,
                        struct data_field *found, int depth) {
    if (depth == MAX_TYPE_DEPTH || !type_resolve(binary, &type) || !tag_is_class(dwarf_tag(&type)))
        return false;
    for (int is_nested = false; is_nested <= true; is_nested++) {
        Dwarf_Die member;
        for (int status = dwarf_child(&type, &member); status == 0;
             status = dwarf_siblingof(&member, &member)) {
            struct data_field field;
            if (!type_read_member(binary, &member, &field)) continue;
            if (!is_nested && field.name && strlen(field.name) == length &&
                !memcmp(field.name, name, length)) {
                *found = field;
                return true;
            }
            if (is_nested && !field.name &&
                find_member(binary, field.type_die, name, length, found, depth + 1)) {
                found->offset += field.offset;
                return true;
            }
        }
    }
    return false;
}

bool data_select_member(struct data_part *part, const char *name, size_t length, uint64_t *address) {
    struct data_field field;
    if (!part->type.addr || !find_member(part->binary, part->type, name, length, &field, 0)) return false;
    *part = (struct data_part){part->binary, field.type_die, field.size, field.bit_offset, field.bit_size};
    *address += field.offset;
    return true;
}

bool data_select_element(struct data_part *part, unsigned *dimension, uint64_t index, uint64_t *count,
                         uint64_t *address) {
    Dwarf_Die array = part->type, range;
    if (!array.addr || !type_resolve(part->binary, &array) || dwarf_tag(&array) != DW_TAG_array_type ||
        die_is_in_fortran_unit(&array))
        return false;
    Dwarf_Die element = array;
    if (!die_to_type(&element)) return false;
    uint64_t stride = type_size(part->binary, element);
    unsigned dimensions = 0;
    *count = 0;
    for (int status = dwarf_child(&array, &range); status == 0; status = dwarf_siblingof(&range, &range)) {
        if (dimensions == *dimension) *count = die_range_length(&range);
        if (dimensions++ > *dimension) stride *= die_range_length(&range);
    }
    *address += index * stride;
    part->size = stride;
    if (++*dimension < dimensions) return true;
    *dimension = 0;
    part->type = element;
    return true;
}

struct data_part data_target(struct binary *binary, const struct data_value *pointer) {
    return (struct data_part){.binary = binary,
                              .type = pointer->target,
                              .size = pointer->target.addr ? type_size(binary, pointer->target) : 0};
}

static bool is_same_text(const char *a, const char *b) { return a == b || (a && b && !strcmp(a, b)); }

// A unit that only declares a member's class has fewer fields, so a type's place in the source counts too.
bool data_types_are_alike(const struct data_type *a, const struct data_type *b) {
    if (a == b || !a || !b) return a == b;
    if (a->size != b->size || strcmp(type_without_keyword(a->name), type_without_keyword(b->name)) != 0)
        return false;
    if (a->fields.count != b->fields.count)
        return a->file && a->line == b->line && is_same_text(a->file, b->file);
    for (size_t i = 0; i < a->fields.count; i++) {
        const struct data_field *left = &a->fields.items[i], *right = &b->fields.items[i];
        if (left->offset != right->offset || left->size != right->size ||
            !is_same_text(left->name, right->name))
            return false;
    }
    return true;
}
