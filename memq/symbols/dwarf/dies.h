// Small questions about DWARF entries, which need nothing but libdw.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

// Entries nested deeper than this, which no compiler writes, are ignored: the walks over them recurse.
enum { MAX_DIE_DEPTH = 1000 };

// The entry's own attribute, or 0.
uint64_t die_number(Dwarf_Die *die, unsigned name);

// The attribute of the entry, of its abstract origin or of its declaration; or NULL.
const char *die_string(Dwarf_Die *die, unsigned name);

// Replaces `die` by the entry that the attribute refers to, if it has one.
bool die_follow(Dwarf_Die *die, unsigned name);

// The entry that first declares a function or a type, which all its copies lead to.
Dwarf_Die die_declaration(Dwarf_Die die);

// How many elements one dimension of an array has; 0 when that is unknown, or varies.
uint64_t die_range_length(Dwarf_Die *range);

// The operation that gives the frame base of a function, or 0 when that takes more than one.
uint8_t die_frame_base(Dwarf_Die *function);

bool die_first_child(Dwarf_Die parent, int tag, Dwarf_Die *child);
bool die_is_in_c_unit(Dwarf_Die *die);
bool die_is_in_fortran_unit(Dwarf_Die *die);
bool die_is_in_rust_unit(Dwarf_Die *die);

// Whether it is an allocatable or pointer array of Fortran, whose variable holds only an address and bounds.
bool die_is_descriptor(Dwarf_Die *type);

bool tag_is_class(int tag);
