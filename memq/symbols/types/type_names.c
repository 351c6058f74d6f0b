// From a type to its name, and back.
#include <inttypes.h>

#include "memq/symbols/types/data_private.h"

bool die_to_type(Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), die)) return false;
    die_follow(die, DW_AT_signature);
    return true;
}

static const char *keyword_of(int tag) {
    switch (tag) {
    case DW_TAG_structure_type: return "struct ";
    case DW_TAG_class_type: return "class ";
    case DW_TAG_union_type: return "union ";
    case DW_TAG_enumeration_type: return "enum ";
    case DW_TAG_const_type: return "const ";
    case DW_TAG_volatile_type: return "volatile ";
    case DW_TAG_atomic_type: return "_Atomic ";
    default: return "";
    }
}

static const char *qualified_name(struct binary *binary, Dwarf_Die *type) {
    Dwarf_Die declaration = die_declaration(*type);
    const char *name = debug_info_qualified_name(&binary->debug, &declaration);
    return DATA_CHECK(binary, name) ? name : "";
}

static const char *add_dimensions(struct binary *binary, Dwarf_Die *array, const char *declarator) {
    Dwarf_Die range;
    for (int status = dwarf_child(array, &range); status == 0; status = dwarf_siblingof(&range, &range)) {
        declarator = data_text(binary, "%s[%.0" PRIu64 "]", declarator, die_range_length(&range));
    }
    return declarator;
}

// Fortran's first index varies fastest, so C's brackets would mislead.
static const char *fortran_array_name(struct binary *binary, Dwarf_Die *array) {
    const char *extents = "";
    Dwarf_Die range, element = *array;
    for (int status = dwarf_child(array, &range); status == 0; status = dwarf_siblingof(&range, &range)) {
        uint64_t length = die_range_length(&range);
        extents =
            data_text(binary, "%s%s%s%.0" PRIu64, extents, *extents ? "," : "", length ? "" : ":", length);
    }
    bool has_element = die_to_type(&element) && dwarf_tag(&element) != DW_TAG_array_type;
    return data_text(binary, "%s, dimension(%s)", has_element ? type_name(binary, &element) : "void",
                     extents);
}

// NULL for a type that is spelled as in C.
static const char *fortran_type_name(struct binary *binary, Dwarf_Die *type) {
    if (dwarf_tag(type) == DW_TAG_array_type && die_is_in_fortran_unit(type))
        return fortran_array_name(binary, type);
    if (dwarf_tag(type) != DW_TAG_string_type) return NULL;
    uint64_t length = dwarf_hasattr(type, DW_AT_string_length) ? 0 : die_number(type, DW_AT_byte_size);
    return data_text(binary, "character(len=%s%.0" PRIu64 ")", length ? "" : ":", length);
}

// NULL for what is no pointer or reference.
static const char *pointer_sign(struct binary *binary, Dwarf_Die type) {
    switch (dwarf_tag(&type)) {
    case DW_TAG_pointer_type: return "*";
    case DW_TAG_reference_type: return "&";
    case DW_TAG_rvalue_reference_type: return "&&";
    case DW_TAG_ptr_to_member_type:
        if (!die_follow(&type, DW_AT_containing_type)) return "*";
        return data_text(binary, "%s::*", qualified_name(binary, &type));
    default: return NULL;
    }
}

// A declaration is built from the inside out. Qualifiers wait for the pointer or the name that they apply to.
const char *type_name(struct binary *binary, Dwarf_Die *type) {
    const char *declarator = "", *qualifiers = "", *base = "void", *keyword = "";
    Dwarf_Die die = *type;
    bool is_pointer = false;  // The declarator so far, which then needs parentheses before a suffix.
    int depth = 0;
    do {
        int tag = dwarf_tag(&die);
        const char *sign = pointer_sign(binary, die), *fortran_name = fortran_type_name(binary, &die);
        if (fortran_name) {
            base = fortran_name;
            break;
        }
        if (sign) {
            int length = strlen(qualifiers) - (*qualifiers && !*declarator);
            declarator = data_text(binary, "%s%.*s%s", sign, length, qualifiers, declarator);
            qualifiers = "";
            is_pointer = true;
        } else if (tag == DW_TAG_array_type || tag == DW_TAG_subroutine_type) {
            if (is_pointer) declarator = data_text(binary, "(%s)", declarator);
            is_pointer = false;
            declarator = tag == DW_TAG_array_type ? add_dimensions(binary, &die, declarator)
                                                  : data_text(binary, "%s()", declarator);
        } else if (tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_atomic_type) {
            if (!strstr(qualifiers, keyword_of(tag)))
                qualifiers = data_text(binary, "%s%s", qualifiers, keyword_of(tag));
        } else if (tag != DW_TAG_restrict_type) {
            keyword = keyword_of(tag);
            base = qualified_name(binary, &die);
            break;
        }
    } while (++depth < MAX_TYPE_DEPTH && die_to_type(&die));
    const char *space = *declarator && *declarator != '[' ? " " : "";
    return data_text(binary, "%s%s%s%s%s", qualifiers, keyword, base, space, declarator);
}

const char *type_without_keyword(const char *name) {
    static const int tags[] = {DW_TAG_structure_type, DW_TAG_class_type, DW_TAG_union_type};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (starts_with(name, keyword_of(tags[i]))) return name + strlen(keyword_of(tags[i]));
    return name;
}

static const char *without_scopes(const char *name) {
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        if (!depth && starts_with(at, "::")) name = at + 2;
    }
    return name;
}

// In C, each unit may have a type of its own under one name.
static bool are_alike(Dwarf_Die a, Dwarf_Die b) {
    if (dwarf_peel_type(&a, &a) != 0 || dwarf_peel_type(&b, &b) != 0) return false;
    return dwarf_bytesize(&a) == dwarf_bytesize(&b) &&
           die_number(&a, DW_AT_decl_line) == die_number(&b, DW_AT_decl_line);
}

bool type_find(struct binary *binary, const char *name, Dwarf_Die *type) {
    data_index(binary);
    const char *qualified = type_without_keyword(name);
    uint64_t hash = string_hash(without_scopes(qualified));
    const struct named_type *first = binary->data.named_types.items,
                            *last = ARRAY_FLOOR(&binary->data.named_types, hash);
    bool is_found = false;
    for (size_t left = last ? last - first + 1 : 0; left && first[left - 1].hash == hash; left--) {
        Dwarf_Die die = first[left - 1].die, peeled;
        if (dwarf_tag(&die) == DW_TAG_typedef && (qualified != name || dwarf_peel_type(&die, &peeled) != 0 ||
                                                  dwarf_hasattr(&peeled, DW_AT_declaration)))
            continue;
        if (strcmp(qualified_name(binary, &die), qualified) != 0) continue;
        if (is_found && !are_alike(*type, die)) return false;
        *type = die;
        is_found = true;
        if (!die_is_in_c_unit(&die)) break;
    }
    return is_found;
}

const struct data_type *data_type_named(struct binary *binary, const char *name) {
    Dwarf_Die type;
    return data_open(binary) && type_find(binary, name, &type) ? type_element(binary, type) : NULL;
}
