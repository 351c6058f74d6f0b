// The library's frames between the allocator and the program's own code tell a shape by their names.
#include "memq/tables/shapes.h"

#include <sqlite3.h>

#include "memq/tables/stacks.h"

enum shape { UNKNOWN, BUFFER, OBJECT, NODE, VECTOR, STRING, TABLE, DEQUE, INTERNAL };

static const char *const shape_names[] = {
    [BUFFER] = "buffer", [OBJECT] = "object", [NODE] = "node",   [VECTOR] = "vector",
    [STRING] = "string", [TABLE] = "table",   [DEQUE] = "deque", [INTERNAL] = "internal",
};

// For libstdc++, libc++ and Rust, without template arguments. The first that matches counts.
static const struct {
    const char *glob;
    enum shape shape;
} patterns[] = {
    {"std::*basic_*buf::*", INTERNAL},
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
    {"std::*[Vv]ector*::*", VECTOR},
    {"alloc::raw_vec::*", VECTOR},
    {"std::*__shared_count::*", OBJECT},
    {"std::*allocate_shared", OBJECT},
    {"alloc::boxed::*", OBJECT},
    {"alloc::alloc::exchange_malloc", OBJECT},
    {"alloc::rc::Rc::new", OBJECT},
    {"alloc::sync::Arc::new", OBJECT},
};

static enum shape shape_by_name(const char *name) {
    char bare[256];
    size_t length = 0;
    for (int depth = 0; *name && length + 1 < sizeof bare; name++) {
        depth += *name == '<';
        if (!depth) bare[length++] = *name;
        depth -= depth && *name == '>';
    }
    bare[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (!sqlite3_strglob(patterns[i].glob, bare)) return patterns[i].shape;
    return UNKNOWN;
}

// Many stacks share a frame, and names are long.
static enum shape shape_of_place(uint32_t place) {
    static ARRAY(uint8_t) known;  // plus one
    if (!ARRAY_EXTEND(&known, names.places.count)) return shape_by_name(names.places.items[place].function);
    if (!known.items[place]) known.items[place] = 1 + shape_by_name(names.places.items[place].function);
    return known.items[place] - 1;
}

// A Box's or make_shared's caller in the library may be a container of nodes, or the library's own affair.
static enum shape refine(enum shape inner, enum shape outer) {
    return !inner || outer == INTERNAL || (inner == OBJECT && outer == NODE) ? outer : inner;
}

const char *shape_of(const struct site *site) {
    enum { LARGE_OBJECT = 4096 };
    enum shape shape = UNKNOWN;
    bool is_new = false, is_plain_new = false;
    struct frame_walk walk = {.stack = &STACKS[site->stack]};
    for (uint32_t id; (id = stacks_next_frame(&walk));) {
        const struct source_frame *frame = &names.frames.items[id];
        const struct place *place = &names.places.items[frame->place];
        if (frame->is_allocator || frame->is_forwarder) {
            is_plain_new = is_new = !strcmp(place->function, "operator new");
        } else if (frame->is_runtime) {
            shape = refine(shape, shape_of_place(frame->place));
            is_plain_new &= !sqlite3_strglob("std::make_unique*", place->function);
        } else {
            // Without lines, a container's code may have been inlined here.
            is_plain_new &= place->line != 0;
            break;
        }
    }
    bool is_fixed = site->min_size == site->max_size;
    if (!shape && is_new && (is_plain_new || site->max_size < LARGE_OBJECT)) shape = OBJECT;
    return shape_names[!shape || (shape == OBJECT && !is_fixed) ? BUFFER : shape];
}
