// The layout of types: their fields, their padding, and what another order of members would save.
#include "memq/symbols/names/runtime.h"
#include "memq/symbols/types/data_private.h"

enum { POINTER_SIZE = 8, MAX_SCALAR_ALIGNMENT = 16 };
enum { DESCRIPTOR_HEAD_SIZE = 40, DESCRIPTOR_DIMENSION_SIZE = 24 };

static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

static bool is_wrapper(int tag) {
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

// The typedefs that lead to a type. All zero without any.
struct aliases {
    Dwarf_Die outermost, innermost;
};

// Removes qualifiers and typedefs, and arrays if asked to. `aliases` may be NULL.
static bool peel(Dwarf_Die *type, bool through_arrays, struct aliases *aliases) {
    for (int depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
        int tag = dwarf_tag(type);
        if (!is_wrapper(tag) && !(through_arrays && tag == DW_TAG_array_type && !die_is_descriptor(type)))
            return true;
        if (aliases && tag == DW_TAG_typedef)
            *aliases = (struct aliases){aliases->outermost.addr ? aliases->outermost : *type, *type};
        if (aliases && tag == DW_TAG_array_type) *aliases = (struct aliases){0};
        if (!die_to_type(type)) return false;
    }
    return false;
}

// A unit often only declares a class that another defines.
static bool complete(struct binary *binary, Dwarf_Die *type) {
    return !dwarf_hasattr(type, DW_AT_declaration) || type_find(binary, type_name(binary, type), type);
}

bool type_resolve(struct binary *binary, Dwarf_Die *type) {
    return peel(type, false, NULL) && complete(binary, type);
}

bool type_to_target(Dwarf_Die *type) {
    if (!peel(type, true, NULL)) return false;
    return (dwarf_tag(type) == DW_TAG_pointer_type || dwarf_tag(type) == DW_TAG_reference_type ||
            die_is_descriptor(type)) &&
           die_to_type(type);
}

static uint64_t element_count(Dwarf_Die *array) {
    Dwarf_Die range;
    if (dwarf_child(array, &range) != 0) return 0;
    uint64_t count = 1;
    do count *= die_range_length(&range);
    while (dwarf_siblingof(&range, &range) == 0);
    return count;
}

// DWARF does not give it. This is the layout of gfortran 8 and later.
static uint64_t descriptor_size(Dwarf_Die *array) {
    uint64_t size = DESCRIPTOR_HEAD_SIZE;
    Dwarf_Die range;
    for (int status = dwarf_child(array, &range); status == 0; status = dwarf_siblingof(&range, &range))
        size += DESCRIPTOR_DIMENSION_SIZE;
    return size;
}

// The size of a type that is not an array.
static uint64_t element_size(Dwarf_Die type) {
    if (dwarf_hasattr(&type, DW_AT_byte_size)) return die_number(&type, DW_AT_byte_size);
    if (die_is_descriptor(&type)) return descriptor_size(&type);
    if (dwarf_tag(&type) == DW_TAG_unspecified_type) return POINTER_SIZE;  // nullptr_t
    if (dwarf_tag(&type) == DW_TAG_ptr_to_member_type) {
        bool is_method =
            die_to_type(&type) && peel(&type, false, NULL) && dwarf_tag(&type) == DW_TAG_subroutine_type;
        return is_method ? 2 * POINTER_SIZE : POINTER_SIZE;  // with an adjustment of `this`
    }
    Dwarf_Word size;
    return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

// libdw cannot size an array in a unit that names no language, nor one whose element another unit defines.
uint64_t type_size(struct binary *binary, Dwarf_Die type) {
    uint64_t count = 1;
    for (int depth = 0; depth < MAX_TYPE_DEPTH && peel(&type, false, NULL); depth++) {
        if (dwarf_tag(&type) != DW_TAG_array_type || dwarf_hasattr(&type, DW_AT_byte_size) ||
            die_is_descriptor(&type))
            return complete(binary, &type) ? count * element_size(type) : 0;
        count *= element_count(&type);
        if (!die_to_type(&type)) break;
    }
    return 0;
}

// What is gathered from the members of one class.
struct layout_builder {
    struct binary *binary;
    struct data_type *type;
    uint64_t member_bits;  // of its own members together
    uint64_t alignment;
    uint64_t spare_bytes;  // that reordering would save within the members whose classes are the program's
    bool has_own_class;
    bool has_virtual_bases;
    bool cannot_reorder;  // or the effect of reordering cannot be judged
};

static void add_field(struct layout_builder *builder, struct data_field field) {
    (void)DATA_CHECK(builder->binary, ARRAY_PUSH(&builder->type->fields, field));
}

uint64_t type_member_offset(Dwarf_Die *member) {
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_getlocation(dwarf_attr(member, DW_AT_data_member_location, &attribute), &ops, &count) != 0)
        return 0;
    return count == 1 ? ops->number : 0;
}

// Before DWARF 4, and in Clang's DWARF 5, bits count from the top of a storage unit.
static void place_bits(Dwarf_Die *member, struct data_field *field) {
    uint64_t first = die_number(member, DW_AT_data_bit_offset);
    if (dwarf_hasattr(member, DW_AT_bit_offset)) {
        uint64_t unit =
            dwarf_hasattr(member, DW_AT_byte_size) ? (uint64_t)dwarf_bytesize(member) : field->size;
        first = 8 * unit - die_number(member, DW_AT_bit_offset) - field->bit_size;
    }
    field->offset += first / 8;
    field->bit_offset = first % 8;
    field->size = (field->bit_offset + field->bit_size + 7) / 8;
}

const char *type_joined_name(struct binary *binary, const char *outer, const char *inner) {
    return outer && inner ? data_text(binary, "%s.%s", outer, inner)
           : inner        ? data_text(binary, "%s", inner)
                          : outer;
}

// Copies the fields of a member that is a class. False for an empty class, which takes no space as a base.
static bool add_nested(struct layout_builder *builder, const struct data_type *inner,
                       const struct data_field *member) {
    bool has_any = false;
    for (size_t i = 0; i < inner->fields.count; i++) {
        struct data_field field = inner->fields.items[i];
        if (!field.name) continue;
        field.offset += member->offset;
        field.name = type_joined_name(builder->binary, member->name, field.name);
        add_field(builder, field);
        has_any = true;
    }
    return has_any;
}

void type_see_through_storage(Dwarf_Die *type) {
    Dwarf_Die storage = *type, element;
    const char *name = peel(&storage, false, NULL) ? dwarf_diename(&storage) : NULL;
    if (name && (starts_with(name, "__aligned_membuf<") || starts_with(name, "__aligned_buffer<")) &&
        die_first_child(storage, DW_TAG_template_type_parameter, &element) && die_to_type(&element))
        *type = element;
}

bool type_read_member(struct binary *binary, Dwarf_Die *member, struct data_field *field) {
    int tag = dwarf_tag(member);
    if (tag == DW_TAG_inheritance ? die_number(member, DW_AT_virtuality)
                                  : tag != DW_TAG_member || dwarf_hasattr(member, DW_AT_declaration))
        return false;
    *field = (struct data_field){.offset = type_member_offset(member),
                                 .name = type_joined_name(binary, NULL, die_string(member, DW_AT_name)),
                                 .bit_size = die_number(member, DW_AT_bit_size),
                                 .type_die = *member};
    if (!die_to_type(&field->type_die)) return false;
    type_see_through_storage(&field->type_die);
    field->size = type_size(binary, field->type_die);
    if (field->bit_size) place_bits(member, field);
    return true;
}

static void add_member(struct layout_builder *builder, Dwarf_Die *member) {
    struct binary *binary = builder->binary;
    struct data_field field;
    if (!type_read_member(binary, member, &field)) return;
    field.is_runtime = builder->type->is_runtime;
    const struct data_type *inner = type_element(binary, field.type_die);
    Dwarf_Die peeled = field.type_die;
    bool is_array = peel(&peeled, false, NULL) && dwarf_tag(&peeled) == DW_TAG_array_type;
    // Such as Rust's PhantomData. Unlike a class that is only declared, it is known to take no room.
    if (!is_array && dwarf_bytesize(&peeled) == 0) return;
    field.type = type_name(binary, &field.type_die);
    builder->alignment = larger(builder->alignment, inner ? inner->alignment : 1);
    builder->alignment = larger(builder->alignment, die_number(member, DW_AT_alignment));
    builder->cannot_reorder |= !inner || dwarf_hasattr(member, DW_AT_alignment) ||
                               (!field.bit_size && field.offset % inner->alignment);

    bool takes_space = true;
    if (inner && !is_array && tag_is_class(dwarf_tag(&peeled))) {
        takes_space = add_nested(builder, inner, &field) || field.name;
        builder->has_own_class |= !inner->is_runtime;
        builder->spare_bytes += inner->is_runtime ? 0 : inner->size - inner->packed_size;
    } else if (field.name || !inner) {
        if (!field.name) field.name = field.type;  // a base that is only declared
        field.is_flexible = is_array && inner && !field.size;
        field.member_key = (uint64_t)string_hash(builder->type->name) << 32 | string_hash(field.name);
        add_field(builder, field);
    }
    if (takes_space) builder->member_bits += field.bit_size ? field.bit_size : 8 * field.size;
}

static int compare_fields(const void *a, const void *b) {
    const struct data_field *left = a, *right = b;
    int order = compare_addresses(a, b);
    if (!order) order = compare_numbers(left->bit_offset, right->bit_offset);
    return order ? order : strcmp(left->name ? left->name : "", right->name ? right->name : "");
}

// A member whose class is only declared reaches up to the next, and only the last array can be flexible.
static void infer_sizes(struct data_type *type) {
    struct data_field *fields = type->fields.items;
    for (size_t i = 0, next = 0; i < type->fields.count; i++) {
        while (next < type->fields.count && fields[next].offset <= fields[i].offset) next++;
        bool is_last = next == type->fields.count;
        if (!fields[i].size && !fields[i].is_flexible && !strchr(fields[i].type, '['))
            fields[i].size =
                (is_last ? larger(type->size, fields[i].offset) : fields[next].offset) - fields[i].offset;
        for (size_t other = 0; fields[i].is_flexible && other < type->fields.count; other++)
            if (fields[other].size && fields[other].offset >= fields[i].offset) fields[i].is_flexible = false;
        type->is_open |= fields[i].is_flexible;
    }
}

// DWARF does not say where virtual bases lie, so what looks like padding may be theirs.
static void add_padding(struct layout_builder *builder) {
    struct data_type *type = builder->type;
    const char *name = builder->has_virtual_bases ? "(virtual bases)" : NULL;
    uint64_t end = 0;
    for (size_t i = 0, count = type->fields.count; i <= count; i++) {
        uint64_t next = i < count ? type->fields.items[i].offset : type->is_open ? end : type->size;
        if (next > end)
            add_field(builder,
                      (struct data_field){.offset = end, .size = next - end, .name = name, .type = name});
        if (i < count) end = larger(end, next + type->fields.items[i].size);
    }
}

// A std::pair that holds a class of the program counts as the program's type, since that class can be
// changed. The order of the pair's two members cannot.
static void adopt_pair(const struct layout_builder *builder) {
    struct data_type *type = builder->type;
    const char *name = dwarf_diename(&type->die);
    if (!type->is_runtime || !builder->has_own_class || !name || !starts_with(name, "pair<")) return;
    type->is_runtime = false;
    type->packed_size = type->size - builder->spare_bytes / type->alignment * type->alignment;
}

static void lay_out(struct binary *binary, struct data_type *type) {
    struct layout_builder builder = {.binary = binary,
                                     .type = type,
                                     .alignment = larger(1, die_number(&type->die, DW_AT_alignment)),
                                     .cannot_reorder = dwarf_tag(&type->die) == DW_TAG_union_type};
    Dwarf_Die member;
    for (int status = dwarf_child(&type->die, &member); status == 0;
         status = dwarf_siblingof(&member, &member)) {
        int tag = dwarf_tag(&member);
        if (tag == DW_TAG_inheritance && die_number(&member, DW_AT_virtuality))
            builder.has_virtual_bases = builder.cannot_reorder = true;
        add_member(&builder, &member);
        builder.cannot_reorder |= tag == DW_TAG_variant_part;
        if (tag == DW_TAG_variant_part)
            add_field(&builder,
                      (struct data_field){.size = type->size, .name = "(variants)", .type = type->name});
    }
    ARRAY_SORT(&type->fields, compare_fields);
    infer_sizes(type);
    add_padding(&builder);
    ARRAY_SORT(&type->fields, compare_fields);

    uint64_t unit = type->alignment = builder.alignment;
    uint64_t packed = (builder.member_bits + 8 * unit - 1) / (8 * unit) * unit;
    if (!builder.cannot_reorder && !type->is_open && packed && packed < type->size)
        type->packed_size = packed;
    adopt_pair(&builder);
}

static uint64_t scalar_alignment(Dwarf_Die *type, uint64_t size) {
    if (dwarf_tag(type) == DW_TAG_ptr_to_member_type || die_is_descriptor(type)) return POINTER_SIZE;
    if (dwarf_tag(type) == DW_TAG_string_type) return 1;
    if (die_number(type, DW_AT_encoding) == DW_ATE_complex_float) size /= 2;
    return size > MAX_SCALAR_ALIGNMENT ? MAX_SCALAR_ALIGNMENT : larger(1, size);
}

const struct data_type *type_element(struct binary *binary, Dwarf_Die die) {
    struct aliases aliases = {0};
    if (!peel(&die, true, &aliases) || !complete(binary, &die)) return NULL;
    uint64_t size = type_size(binary, die);
    bool is_class = tag_is_class(dwarf_tag(&die));
    Dwarf_Die alias = is_class ? aliases.innermost : aliases.outermost;
    bool takes_alias = alias.addr && (!is_class || !die_string(&die, DW_AT_name));
    if (!size) return NULL;
    Dwarf_Die *named = takes_alias ? &alias : &die;
    struct data_type *type = record_pool_get(binary->data.types, named->addr, sizeof *type);
    if (!DATA_CHECK(binary, type)) return NULL;
    if (type->name) return type->alignment ? type : NULL;  // Without one, it contains itself.

    type->name = type_name(binary, named);
    type->size = type->packed_size = size;
    type->binary = binary;
    type->die = die;
    (void)DATA_CHECK(binary, debug_info_declaration(&binary->debug, named, &type->file, &type->line));
    if (is_class && !takes_alias && !die_string(&die, DW_AT_name) && type->file)
        type->name = data_text(binary, "%s at %s:%u", type->name, basename(type->file), type->line);
    type->is_runtime =
        is_runtime_source(type->file) || (type->file && starts_with(type->file, "/usr/include/")) ||
        (is_class && die_is_in_rust_unit(&die) && is_runtime_rust_type(type_without_keyword(type->name)));
    if (is_class)
        lay_out(binary, type);
    else
        type->alignment = scalar_alignment(&die, size);
    return type;
}
