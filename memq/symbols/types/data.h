// A binary's variables and types. The rules of binary.h apply.
//
// The runtime libraries are taken to have no DWARF: nobody can change their types, and reading them would
// slow every run. When memory runs out, results are incomplete from then on, and data_has_failed says so.
#pragma once

#include <elfutils/libdw.h>

#include "memq/common/array.h"
#include "memq/symbols/binary.h"

// A member that is no struct, class or union, or a run of padding. An array is one field.
struct data_field {
    uint64_t offset, size;
    const char *name;               // `a.b` when nested; NULL for padding
    const char *type;               // as declared
    uint32_t bit_offset, bit_size;  // of a bit-field, from its first byte
    bool is_flexible;               // an array that runs to the end of the block
    bool is_runtime;                // a class of the runtime declares it
    uint64_t member_key;            // the same in every type that holds this member, at whatever depth
    Dwarf_Die type_die;
};

// A type without its qualifiers, or the element of an array.
struct data_type {
    const void *key;
    const char *name;  // `struct node`, whichever typedef led to it
    uint64_t size, alignment;
    uint64_t packed_size;  // with its own members in the best order
    const char *file;
    uint32_t line;
    bool is_runtime;                  // a library's, but for a std::pair that holds a class of the program
    bool is_open;                     // it has a flexible field
    ARRAY(struct data_field) fields;  // by offset; none for a scalar
    struct binary *binary;
    Dwarf_Die die;
};

enum variable_kind { VARIABLE_GLOBAL, VARIABLE_TLS, VARIABLE_LOCAL, VARIABLE_PARAMETER };

struct data_variable {
    uint64_t address;  // of a global; for a thread-local, its offset in the module's block
    uint64_t size;
    enum variable_kind kind;
    const char *name;

    // NULL or 0 for one that only a symbol describes.
    const char *function, *file, *type;
    uint32_t line;
    const struct data_type *element;
    Dwarf_Die type_die;
};

// What an offset on the stack counts from.
enum data_anchor {
    ANCHOR_FRAME,          // the canonical frame address, just above the return address
    ANCHOR_STACK_POINTER,  // in a function that realigns it
};

// How a function realigns its stack: it subtracts `lead` from the anchor, and rounds that down to
// `alignment`. All zero for a function that does not.
struct data_rounding {
    uint32_t lead, alignment;
};

// Where on the stack a variable, or a piece of one, lies while its function is in `code`.
struct data_slot {
    uint64_t code_start, code_end;
    enum data_anchor anchor;
    int64_t offset;
    struct data_rounding rounding;
    uint64_t size;
    uint64_t skipped;  // bytes of the variable that come before this piece
    bool is_fixed;     // it lies there for all its life, rather than for a time
    struct data_variable variable;
};

// Call this before the rest of this header. Stack slots need it before anything reads the DWARF.
void data_enable(struct binary *binary);

// Globals by address, then thread-locals by offset. None overlap.
size_t data_statics(struct binary *binary, const struct data_variable **variables);

// The stack slots of a machine function and of all that is inlined into it.
size_t data_slots(struct binary *binary, uint32_t function, const struct data_slot **slots);

// The type called `struct node`, `node_t` or `shop::Cart`. NULL if there is none, or several that differ.
const struct data_type *data_type_named(struct binary *binary, const char *name);

// `node` for `struct node`.
const char *type_without_keyword(const char *name);

// A new heap block, on its way out of the functions that allocate it.
struct data_block {
    uint64_t size;
    enum { FROM_MALLOC, FROM_NEW, FROM_NEW_ARRAY } source;
    bool is_kept;       // a function on the way stored it, and so may hand out only a part
    bool is_in_buffer;  // it has come through Rust's RawVec

    const struct data_type *type;  // once known
    uint64_t start;  // of the first element, after the links of a node or the count that new[] may keep
    bool is_node;    // it has one element, and what follows that is the container's
};

// Looks for the type of the block that the call or tail jump at `address` yields. True when the function
// returns the block without giving it a type; call this again for its caller.
bool data_follow_block(struct binary *binary, uint64_t address, struct data_block *block);

// Takes the block's type from the type parameters of the functions of Rust's library around the call at
// `address`. True when their caller may give or correct the type; call this again for it.
bool data_ask_rust(struct binary *binary, uint64_t address, struct data_block *block);

// Whether its DWARF describes variables, as that of -g1 does not.
bool data_has_types(const struct binary *binary);
bool data_has_failed(const struct binary *binary);
