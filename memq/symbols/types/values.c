// Lists the values in a type, by a walk over its members.
#include "memq/symbols/types/data_private.h"

enum { POINTER_SIZE = 8 };

// Where the walk has got to.
struct position {
    const char *name;
    uint64_t offset;
    const struct data_value *tag;
    const char *variant;
    int depth;
};

static void add_values(struct value_list *list, struct data_field field, struct position at);

// Memory that lasts as long as the list.
static void *own(struct value_list *list, size_t size) {
    void *memory = calloc(1, size + 1);
    if (DATA_CHECK(list->binary, memory && ARRAY_PUSH(&list->owned, memory))) return memory;
    free(memory);
    return NULL;
}

static size_t count_children(Dwarf_Die *parent) {
    size_t count = 0;
    Dwarf_Die child;
    for (int status = dwarf_child(parent, &child); status == 0; status = dwarf_siblingof(&child, &child))
        count++;
    return count;
}

static enum value_kind scalar_kind(Dwarf_Die *type, uint64_t size) {
    int tag = dwarf_tag(type);
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type)
        return size == POINTER_SIZE ? VALUE_POINTER : VALUE_BYTES;
    if (tag != DW_TAG_base_type) return VALUE_BYTES;
    const char *name = dwarf_diename(type);
    switch (die_number(type, DW_AT_encoding)) {
    case DW_ATE_float:
        return size == sizeof(float) || size == sizeof(double) ||
                       (size == sizeof(long double) && name && !strcmp(name, "long double"))
                   ? VALUE_FLOATING
                   : VALUE_BYTES;
    case DW_ATE_complex_float: return VALUE_BYTES;
    case DW_ATE_signed:
    case DW_ATE_signed_char: return size && size <= sizeof(int64_t) ? VALUE_SIGNED : VALUE_BYTES;
    default: return size && size <= sizeof(int64_t) ? VALUE_UNSIGNED : VALUE_BYTES;
    }
}

// Only plain `char` is text. An array of unsigned char mostly holds binary data.
static void describe_array(struct binary *binary, Dwarf_Die array, struct data_value *value) {
    Dwarf_Die element = array;
    if (count_children(&array) > 1 || die_is_descriptor(&array) || !die_to_type(&element) ||
        !type_resolve(binary, &element))
        return;
    value->element_size = type_size(binary, element);
    value->element_kind = scalar_kind(&element, value->element_size);
    const char *name = dwarf_diename(&element);
    if (value->element_kind == VALUE_BYTES) return;
    if (name && !strcmp(name, "char") && value->element_size == 1)
        value->kind = VALUE_CHARS;
    else if (value->element_size > 1 || die_number(&element, DW_AT_encoding) == DW_ATE_boolean)
        value->kind = VALUE_NUMBERS;
}

static void describe_enum(struct value_list *list, Dwarf_Die type, struct data_value *value) {
    struct data_enumerator *enumerators = own(list, count_children(&type) * sizeof *enumerators);
    Dwarf_Die child, base = type;
    if (!enumerators || !value->size || value->size > sizeof(uint64_t)) return;
    value->kind = VALUE_ENUM;
    value->enumerators = enumerators;
    value->is_signed = die_to_type(&base) && type_resolve(list->binary, &base) &&
                       scalar_kind(&base, value->size) == VALUE_SIGNED;
    for (int status = dwarf_child(&type, &child); status == 0; status = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_enumerator && dwarf_diename(&child))
            enumerators[value->enumerator_count++] =
                (struct data_enumerator){die_number(&child, DW_AT_const_value), dwarf_diename(&child)};
}

static struct data_value plain_value(struct binary *binary, struct data_field field, struct position at) {
    return (struct data_value){.name = at.name,
                               .type = type_name(binary, &field.type_die),
                               .kind = VALUE_BYTES,
                               .offset = at.offset,
                               .size = field.size,
                               .bit_offset = field.bit_offset,
                               .bit_size = field.bit_size,
                               .tag = at.tag,
                               .variant = at.variant};
}

static void add_member(struct value_list *list, Dwarf_Die *member, struct position at) {
    struct data_field field;
    if (!type_read_member(list->binary, member, &field)) return;
    at.name = type_joined_name(list->binary, at.name, field.name);
    at.offset += field.offset;
    at.depth++;
    add_values(list, field, at);
}

// An enum of Rust is its variant's name, and each variant's members. An Option is what it holds, or nothing.
static void add_variants(struct value_list *list, Dwarf_Die *part, struct data_value whole,
                         struct position at) {
    struct data_value *tag = own(list, sizeof *tag);
    struct data_enumerator *enumerators = own(list, count_children(part) * sizeof *enumerators);
    if (!tag || !enumerators) return;
    Dwarf_Die discriminant = *part, variant, member;
    struct data_field field = {0};
    if (die_follow(&discriminant, DW_AT_discr)) type_read_member(list->binary, &discriminant, &field);
    *tag = whole;
    tag->kind = VALUE_ENUM;
    tag->offset += field.offset;
    tag->size = field.size < sizeof(uint64_t) ? field.size : sizeof(uint64_t);
    tag->enumerators = enumerators;
    size_t first = list->values.count;
    if (!DATA_CHECK(list->binary, ARRAY_PUSH(&list->values, whole))) return;
    for (int status = dwarf_child(part, &variant); status == 0;
         status = dwarf_siblingof(&variant, &variant)) {
        if (dwarf_tag(&variant) != DW_TAG_variant || !die_first_child(variant, DW_TAG_member, &member) ||
            !dwarf_diename(&member))
            continue;
        at.tag = tag;
        at.variant = dwarf_diename(&member);
        if (dwarf_hasattr(&variant, DW_AT_discr_value))
            enumerators[tag->enumerator_count++] =
                (struct data_enumerator){die_number(&variant, DW_AT_discr_value), at.variant};
        else
            tag->default_name = at.variant;
        add_member(list, &member, at);
    }
    list->values.items[first] = *tag;
}

static void add_class(struct value_list *list, Dwarf_Die type, struct data_value whole, struct position at) {
    size_t first = list->values.count;
    Dwarf_Die member;
    for (int status = dwarf_child(&type, &member); status == 0; status = dwarf_siblingof(&member, &member))
        if (dwarf_tag(&member) == DW_TAG_variant_part)
            add_variants(list, &member, whole, at);
        else
            add_member(list, &member, at);
    library_simplify_values(list, first, type, whole, whole.name || !at.depth);
}

static void add_values(struct value_list *list, struct data_field field, struct position at) {
    Dwarf_Die type = field.type_die;
    if (at.depth == MAX_TYPE_DEPTH) return;
    struct data_value value = plain_value(list->binary, field, at);
    type_resolve(list->binary, &type);
    if (tag_is_class(dwarf_tag(&type))) {
        add_class(list, type, value, at);
        return;
    }
    if (dwarf_tag(&type) == DW_TAG_array_type)
        describe_array(list->binary, type, &value);
    else if (dwarf_tag(&type) == DW_TAG_enumeration_type)
        describe_enum(list, type, &value);
    else if (!value.size)
        return;
    else if (dwarf_tag(&type) == DW_TAG_string_type)
        value.kind = VALUE_CHARS;
    else
        value.kind = scalar_kind(&type, value.bit_size ? type_size(list->binary, type) : value.size);
    if (value.kind == VALUE_POINTER && die_to_type(&type)) value.target = type;
    (void)DATA_CHECK(list->binary, ARRAY_PUSH(&list->values, value));
}

static void destroy_list(void *record) {
    struct value_list *list = record;
    for (size_t i = 0; i < list->owned.count; i++) free(list->owned.items[i]);
    free(list->owned.items);
    free(list->values.items);
    free(list);
}

size_t data_values(struct data_part part, const struct data_value **values) {
    struct binary *binary = part.binary;
    *values = NULL;
    if (!part.type.addr) return 0;
    if (!binary->data.values) binary->data.values = record_pool_create(destroy_list);
    struct value_list *list =
        binary->data.values ? record_pool_get(binary->data.values, part.type.addr, sizeof *list) : NULL;
    if (!DATA_CHECK(binary, list)) return 0;
    if (!list->binary) {
        list->binary = binary;
        add_values(list, (struct data_field){.type_die = part.type, .size = type_size(binary, part.type)},
                   (struct position){0});
    }
    *values = list->values.items;
    return list->values.count;
}
