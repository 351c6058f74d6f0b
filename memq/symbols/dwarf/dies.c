#include "memq/symbols/dwarf/dies.h"

// A longer chain of references is a cycle.
enum { MAX_REFERENCES = 16 };

uint64_t die_number(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : 0;
}

const char *die_string(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

bool die_follow(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    if (!dwarf_formref_die(dwarf_attr(die, name, &attribute), &target)) return false;
    *die = target;
    return true;
}

Dwarf_Die die_declaration(Dwarf_Die die) {
    if (!dwarf_hasattr(&die, DW_AT_name)) die_follow(&die, DW_AT_signature);  // a class in a type unit
    for (int i = 0; i < MAX_REFERENCES; i++)
        if (!die_follow(&die, DW_AT_abstract_origin) && !die_follow(&die, DW_AT_specification)) break;
    return die;
}

uint64_t die_range_length(Dwarf_Die *range) {
    Dwarf_Attribute attribute;
    Dwarf_Word last;
    if (dwarf_formudata(dwarf_attr(range, DW_AT_upper_bound, &attribute), &last) != 0)
        return die_number(range, DW_AT_count);
    Dwarf_Die unit;
    Dwarf_Sword first = 0;  // where the language is unknown, as in a unit that dwz made
    if (dwarf_formsdata(dwarf_attr(range, DW_AT_lower_bound, &attribute), &first) != 0 &&
        dwarf_diecu(range, &unit, NULL, NULL))
        dwarf_default_lower_bound(dwarf_srclang(&unit), &first);
    return last - first + 1;
}

uint8_t die_frame_base(Dwarf_Die *function) {
    Dwarf_Attribute base;
    Dwarf_Op *ops;
    size_t count;
    int status = dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &base), &ops, &count);
    return status == 0 && count == 1 ? ops->atom : 0;
}

bool die_first_child(Dwarf_Die parent, int tag, Dwarf_Die *child) {
    for (int status = dwarf_child(&parent, child); status == 0; status = dwarf_siblingof(child, child))
        if (dwarf_tag(child) == tag) return true;
    return false;
}

static uint64_t language_of(Dwarf_Die *die) {
    Dwarf_Die unit;
    return dwarf_diecu(die, &unit, NULL, NULL) ? die_number(&unit, DW_AT_language) : 0;
}

bool die_is_in_c_unit(Dwarf_Die *die) {
    uint64_t language = language_of(die);
    return language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

bool die_is_in_fortran_unit(Dwarf_Die *die) {
    uint64_t language = language_of(die);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
           language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

bool die_is_in_rust_unit(Dwarf_Die *die) { return language_of(die) == DW_LANG_Rust; }

bool die_is_descriptor(Dwarf_Die *type) {
    return dwarf_tag(type) == DW_TAG_array_type && dwarf_hasattr(type, DW_AT_data_location);
}

bool tag_is_class(int tag) {
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}
