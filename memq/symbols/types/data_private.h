// What the files that implement data.h, locals.h and values.h share. Nothing outside this folder includes it.
#pragma once

#include "memq/symbols/binary_private.h"
#include "memq/symbols/types/values.h"

// Damaged references can make types contain each other.
enum { MAX_TYPE_DEPTH = 64 };

struct named_type {
    uint64_t hash;  // of its unqualified name
    Dwarf_Die die;
};

struct static_entry {
    Dwarf_Die die;
    Dwarf_Die owner;  // its function; all zero without one
};

// A pointer variable that is a register plus `addend` while its function is in [code_start, code_end).
struct register_pointer {
    uint64_t code_start, code_end;
    unsigned number;
    int64_t addend;
    Dwarf_Die target;  // the type that it points to
    Dwarf_Die owner;   // the function or inlined call
};

struct frame_layout {
    const void *key;
    bool is_read;
    ARRAY(struct data_slot) slots;
    ARRAY(struct register_pointer) pointers;  // outer scopes first
};

// The values of one type.
struct value_list {
    const void *key;
    struct binary *binary;  // NULL until they are listed
    ARRAY(struct data_value) values;
    ARRAY(void *) owned;  // what they point to
};

// data.c

// Whether there is DWARF to read. If so, the rest of this header may be used.
bool data_open(struct binary *binary);

// Interned text, or "" after a failure.
const char *data_text(struct binary *binary, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Lists the named types and the static variables of all units.
void data_index(struct binary *binary);

// Fills in all but the kind and the address. False for an entry with no name or no known size.
bool data_describe(struct binary *binary, Dwarf_Die *die, const char *function,
                   struct data_variable *variable);

// type_names.c

// Replaces `die` by its type. False for void.
bool die_to_type(Dwarf_Die *die);

// As C would declare it, but for the parameters of a function.
const char *type_name(struct binary *binary, Dwarf_Die *type);

// The definition of the type that is called `name`, with or without its keyword.
bool type_find(struct binary *binary, const char *name, Dwarf_Die *type);

// types.c

// NULL for void, a function and a type that is only declared.
const struct data_type *type_element(struct binary *binary, Dwarf_Die die);

// Removes qualifiers and typedefs, and finds the definition. False for void and what is only declared.
bool type_resolve(struct binary *binary, Dwarf_Die *type);

// Fills in the name, the place, the size and the type's entry of a member or a base. False for any other
// entry, a static member and a virtual base.
bool type_read_member(struct binary *binary, Dwarf_Die *member, struct data_field *field);

// `outer.inner`, or the one that is not NULL.
const char *type_joined_name(struct binary *binary, const char *outer, const char *inner);

// 0 when unknown.
uint64_t type_size(struct binary *binary, Dwarf_Die type);

// Replaces a pointer or reference, or an array of them, by what it points to. False for anything else.
bool type_to_target(Dwarf_Die *type);

// Of a member or a base, in its class.
uint64_t type_member_offset(Dwarf_Die *member);

// Replaces the raw bytes in which libstdc++'s nodes keep their element by the element's type.
void type_see_through_storage(Dwarf_Die *type);

// library_blocks.c

// What the C++ library allocates with the call at `address`; or NULL.
const struct data_type *library_allocated_type(struct binary *binary, uint64_t address);

// If the block is one node of a container or of a shared pointer, gives it the type of the value inside.
void library_open_node(struct binary *binary, struct data_block *block);

// library_values.c

// The list has the values of a class's members from `first` on. If the class is a library's, this replaces
// them by what they stand for. `whole` describes the class, which as a base has no name of its own.
void library_simplify_values(struct value_list *list, size_t first, Dwarf_Die type, struct data_value whole,
                             bool has_own_name);

// stack_slots.c

// NULL for a function that has no DWARF.
const struct frame_layout *frame_layout_of(struct binary *binary, uint32_t function);

// The function, or the innermost inlined call, that holds `address`; or NULL.
struct instance *frame_instance_at(struct binary *binary, uint64_t address, struct unit **unit);

// The function around `address`, not what is inlined into it; or NULL.
struct instance *frame_function_at(struct binary *binary, uint64_t address);

// frame_rules.c

// The canonical frame address is `number`'s value plus `offset`, in code that ends at `end`.
struct frame_rule {
    unsigned number;
    int64_t offset;
    uint64_t end;
    bool saves_registers;
};

bool frame_rule_at(struct binary *binary, uint64_t address, struct frame_rule *rule);

// How far below the canonical frame address a function of Clang's keeps the stack pointer after its
// prologue; 0 when that varies. False when it is unknown.
bool frame_depth(struct binary *binary, uint64_t entry, int64_t *depth);

// For a function of GCC's that realigns the stack before it sets its frame pointer; else all zero.
struct data_rounding frame_rounding(const struct binary *binary, uint64_t entry);
