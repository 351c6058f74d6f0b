// The library's frames between the allocator and the program's own code tell a shape by their names.
#include "memq/tables/heap/shapes.h"

#include <sqlite3.h>

#include "memq/tables/names/stacks.h"

enum kind { UNKNOWN, BUFFER, OBJECT, NODE, VECTOR, STRING, TABLE, DEQUE, STREAM, INTERNAL, MANAGED };

static const char *const kind_names[] = {
    [BUFFER] = "buffer",     [OBJECT] = "object",   [NODE] = "node",   [VECTOR] = "vector",
    [STRING] = "string",     [TABLE] = "table",     [DEQUE] = "deque", [STREAM] = "stream",
    [INTERNAL] = "internal", [MANAGED] = "managed",
};

// For libstdc++, libc++ and Rust, without template arguments. The first that matches counts.
static const struct {
    const char *glob;
    enum kind kind;
} patterns[] = {
    {"std::*basic_stringbuf::*", STREAM},
    {"std::*basic_*stringstream::*", STREAM},
    {"std::*num_[gp][eu]t::*", STREAM},
    {"std::*basic_filebuf::*", INTERNAL},
    {"std::*regex*", INTERNAL},
    {"std::__detail::_NFA*", INTERNAL},
    {"std::*stable_*", INTERNAL},
    {"std::*inplace_merge*", INTERNAL},
    {"std::io::stdio::*", INTERNAL},
    {"*slice::sort::*", INTERNAL},
    {"std::*_M_allocate_buckets", TABLE},
    {"std::*_Hashtable*::_M_rehash*", TABLE},
    {"std::*__hash_table::*rehash*", TABLE},
    {"hashbrown::*", TABLE},
    {"std::*_Hashtable*", NODE},
    {"std::*__hash_table::*", NODE},
    {"std::*_Rb_tree::*", NODE},
    {"std::*__tree::*", NODE},
    {"std::*[Ll]ist_base::*", NODE},
    {"std::*[:_]list::*", NODE},
    {"alloc::collections::btree::*", NODE},
    {"alloc::collections::linked_list::*", NODE},
    {"std::*[Dd]eque*::*", DEQUE},
    {"std::*basic_string::*", STRING},
    {"std::string::*", STRING},
    {"alloc::str*", STRING},
    {"alloc::fmt::*", STRING},
    {"std::*[Vv]ector*::*", VECTOR},
    {"alloc::raw_vec::*", VECTOR},
    {"std::*__shared_count::*", OBJECT},
    {"std::*allocate_shared", OBJECT},
    {"alloc::boxed::*", OBJECT},
    {"alloc::alloc::exchange_malloc", OBJECT},
    {"alloc::rc::Rc::new", OBJECT},
    {"alloc::sync::Arc::new", OBJECT},
};

static const char *const growers[] = {
    "std::*_M_realloc_*",     "std::*_M_*_insert", "std::*_M_default_append",         "std::*_M_mutate",
    "std::*_slow_path",       "std::*__grow_by*",  "alloc::raw_vec::*grow_amortized", "std::*_M_push_*_aux",
    "std::*__add_*_capacity",
};

// What one of the library's functions says of the block.
struct hint {
    enum kind kind;
    bool is_growing, is_known;
};

static struct hint read_name(const char *name) {
    char bare[256];
    size_t length = 0;
    name += *name == '<';  // Rust's <Type>::method
    for (int depth = 0; *name && length + 1 < sizeof bare; name++) {
        depth += *name == '<';
        if (!depth && *name != '>') bare[length++] = *name;
        depth -= depth && *name == '>';
    }
    bare[length] = '\0';
    struct hint hint = {.is_known = true};
    for (size_t i = 0; !hint.kind && i < COUNT_OF(patterns); i++)
        if (!sqlite3_strglob(patterns[i].glob, bare)) hint.kind = patterns[i].kind;
    for (size_t i = 0; i < COUNT_OF(growers); i++) hint.is_growing |= !sqlite3_strglob(growers[i], bare);
    return hint;
}

// Many stacks share a frame, and names are long.
static struct hint hint_of(uint32_t place) {
    static ARRAY(struct hint) hints;
    if (!ARRAY_EXTEND(&hints, names.places.count)) return read_name(names.places.items[place].function);
    if (!hints.items[place].is_known) hints.items[place] = read_name(names.places.items[place].function);
    return hints.items[place];
}

// The innermost container owns the block. But a Box may be a tree's node, Rust's String is a Vec, and any
// block may be the library's own affair.
static enum kind refine(enum kind inner, enum kind outer) {
    bool is_part = (inner == OBJECT && outer == NODE) || (inner == VECTOR && outer == STRING);
    return !inner || is_part || outer == STREAM || outer == INTERNAL ? outer : inner;
}

struct shape shape_of(const struct site *site) {
    enum { LARGE_OBJECT = 4096 };
    if (stacks_summary(site->stack)->is_interpreters) return (struct shape){.name = kind_names[MANAGED]};
    enum kind kind = UNKNOWN;
    bool is_new = false, is_plain_new = false, is_growing = false;
    const char *owner = NULL;
    struct frame_walk walk = {.stack = &STACKS[site->stack]};
    for (uint32_t id; (id = stacks_next_frame(&walk));) {
        const struct source_frame *frame = &names.frames.items[id];
        const struct place *place = &names.places.items[frame->place];
        if (frame->is_allocator || frame->is_forwarder) {
            is_plain_new = is_new = !strcmp(place->function, "operator new");
        } else if (frame->is_runtime) {
            struct hint hint = hint_of(frame->place);
            // A vector that grows further out is only making an element here.
            is_growing |= hint.is_growing && (!kind || kind == hint.kind);
            if (!kind && hint.kind) owner = place->function;
            kind = refine(kind, hint.kind);
            is_plain_new &= !sqlite3_strglob("std::make_unique*", place->function);
        } else {
            // Without lines, a container's code may have been inlined here.
            is_plain_new &= place->line != 0;
            break;
        }
    }
    if (!kind && is_new && (is_plain_new || site->max_size < LARGE_OBJECT)) kind = OBJECT;
    if (!kind || (kind == OBJECT && site->min_size != site->max_size)) kind = BUFFER;
    return (struct shape){kind_names[kind], is_growing, kind == DEQUE && is_growing ? owner : NULL,
                          owner && !sqlite3_strglob("alloc::*", owner + (*owner == '<'))};
}
