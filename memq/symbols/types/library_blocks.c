// What the standard libraries of C++ and Rust keep in the blocks that they allocate.
#include "memq/symbols/names/runtime.h"
#include "memq/symbols/types/data_private.h"

enum { RUST_COUNTS_SIZE = 16 };  // the strong and the weak count of an Rc or an Arc

static uint64_t aligned(uint64_t offset, const struct data_type *type) {
    return (offset + type->alignment - 1) / type->alignment * type->alignment;
}

// The type parameter at `index` of a class or a function; or NULL.
static const struct data_type *type_parameter(struct binary *binary, Dwarf_Die owner, int index) {
    Dwarf_Die child;
    for (int status = dwarf_child(&owner, &child); status == 0; status = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter && !index--)
            return die_to_type(&child) ? type_element(binary, child) : NULL;
    return NULL;
}

// The classes that hold one value behind their links or counts, in libstdc++, libc++ and Rust.
static const char *const node_classes[] = {
    "_List_node<*",
    "_Fwd_list_node<*",
    "_Rb_tree_node<*",
    "_Hash_node<*",
    "_Sp_counted_ptr_inplace<*",
    "__list_node<*",
    "__forward_list_node<*",
    "__tree_node<*",
    "__hash_node<*",
    "__shared_ptr_emplace<*",
    "RcInner<*",
    "RcBox<*",
    "ArcInner<*",
    "Node<*",
};

// Their names for that value, in the releases that have had one.
static const char *const value_members[] = {"_M_storage", "_M_data", "_M_value_field", "_M_obj",
                                            "__value_",   "__cc",    "__cc_",          "__storage_",
                                            "value",      "data",    "element"};

static const char *const value_typedefs[] = {"value_type", "__node_value_type"};

// libc++ wraps the pair of a map once more.
static const char *const pair_wrappers[] = {"__value_type<*", "__hash_value_type<*"};

static const char *own_name(const struct data_type *type) {
    Dwarf_Die die = type->die;
    const char *name = type->is_runtime ? dwarf_diename(&die) : NULL;
    return name ? name : "";
}

// The value in `holder`, or in its bases, unnamed unions and `_M_impl`. Adds its offset to `*offset`.
static const struct data_type *find_value(struct binary *binary, const struct data_type *holder,
                                          uint64_t *offset, int depth) {
    Dwarf_Die parent = holder->die, member;
    for (int status = depth < MAX_TYPE_DEPTH ? dwarf_child(&parent, &member) : 1; status == 0;
         status = dwarf_siblingof(&member, &member)) {
        Dwarf_Die die = member;
        if ((dwarf_tag(&die) != DW_TAG_member && dwarf_tag(&die) != DW_TAG_inheritance) || !die_to_type(&die))
            continue;
        const char *name = dwarf_diename(&member);
        bool is_value = MATCHES_ANY(value_members, name);
        if (name && !is_value && strcmp(name, "_M_impl") != 0) continue;
        type_see_through_storage(&die);
        // The node's own typedef would be taken for the name of a number or a pointer.
        if (dwarf_tag(&die) == DW_TAG_typedef && MATCHES_ANY(value_typedefs, dwarf_diename(&die)))
            die_to_type(&die);
        const struct data_type *type = type_element(binary, die);
        uint64_t start = type_member_offset(&member);
        if (type && (!is_value || MATCHES_ANY(pair_wrappers, own_name(type))))
            type = find_value(binary, type, &start, depth + 1);
        if (!type) continue;
        *offset += start;
        return type;
    }
    return NULL;
}

// libc++'s make_shared keeps the object in raw bytes, behind the allocator unless that is empty.
static const struct data_type *emplaced_value(struct binary *binary, const struct data_type *node,
                                              uint64_t *offset) {
    const struct data_type *value = type_parameter(binary, node->die, 0);
    const struct data_type *allocator = type_parameter(binary, node->die, 1);
    for (size_t i = 0; value && allocator && i < allocator->fields.count; i++) {
        if (!allocator->fields.items[i].name) continue;
        *offset += aligned(allocator->size, value);
        break;
    }
    return value;
}

void library_open_node(struct binary *binary, struct data_block *block) {
    const struct data_type *node = block->type;
    if (!node || node->size != block->size || !MATCHES_ANY(node_classes, own_name(node))) return;
    uint64_t offset = 0;
    const struct data_type *value = find_value(binary, node, &offset, 0);
    if (value && starts_with(own_name(node), "__shared_ptr_emplace<"))
        value = emplaced_value(binary, node, &offset);
    if (!value) return;
    block->type = value;
    block->start = offset;
    block->is_node = true;
}

// C++ says it in the signatures of `allocate` and `make_unique`.
const struct data_type *library_allocated_type(struct binary *binary, uint64_t address) {
    struct unit *unit;
    for (struct instance *instance = frame_instance_at(binary, address, &unit); instance;
         instance = inline_tree_parent(&unit->inlines, instance)) {
        const char *name = binary_source_name(binary, instance->die);
        const char *bare_name = die_string(&instance->die, DW_AT_name);
        if (!bare_name || !(starts_with(name, "std::") || starts_with(name, "__gnu_cxx::"))) break;
        Dwarf_Die type = instance->die;
        if (!strcmp(bare_name, "allocate") && die_to_type(&type) && type_to_target(&type))
            return type_element(binary, type);
        if (starts_with(bare_name, "make_unique<") && !strstr(bare_name, "[]"))
            return type_parameter(binary, die_declaration(instance->die), 0);
    }
    return NULL;
}

// Rust's allocators take a size alone. The type is a parameter of the collection that calls them.
static const char *const rust_allocators[] = {
    "__r[udg]*_*alloc*",        "alloc::alloc::*",
    "<alloc::alloc::*",         "* as core::alloc::*",
    "std::sys::*alloc*",        "std::alloc::*",
    "alloc::raw_vec::finish_*", "alloc::boxed::box_new_uninit",
    "alloc::rc::*closure*",     "alloc::sync::*closure*",
};
static const char *const rust_buffers[] = {"alloc::raw_vec::RawVec<*"};
static const char *const rust_untyped_buffers[] = {"alloc::raw_vec::RawVecInner[<>]*"};
static const char *const rust_vectors[] = {"alloc::vec::Vec<*", "alloc::collections::vec_deque::VecDeque<*"};
static const char *const rust_boxes[] = {"alloc::boxed::Box<*"};
static const char *const rust_counted[] = {"alloc::rc::Rc<*allocate_for_layout*",
                                           "alloc::sync::Arc<*allocate_for_layout*"};

// A debug build borrows functions from the precompiled library, whose debug info has no types. Their names
// have them: `alloc::vec::Vec<u8>>::reserve`.
static const struct data_type *rust_parameter(struct binary *binary, const char *name,
                                              const struct instance *instance) {
    const struct data_type *type =
        instance ? type_parameter(binary, die_declaration(instance->die), 0) : NULL;
    const char *argument = strchr(name, '<') + 1;
    int length = strcspn(argument, "<,>");
    if (type || !starts_with(argument + length, ">>::")) return type;
    return data_type_named(binary, data_text(binary, "%.*s", length, argument));
}

// True when the caller of this function may give or correct the type.
static bool ask_rust_function(struct binary *binary, const char *name, const struct instance *instance,
                              struct data_block *block) {
    if (!block->type && MATCHES_ANY(rust_allocators, name)) return true;
    name += *name == '<';  // as the newer mangling has it
    if (!block->type && MATCHES_ANY(rust_untyped_buffers, name)) {
        block->is_in_buffer = true;
        return true;
    }
    bool is_buffer = MATCHES_ANY(rust_buffers, name), is_counted = MATCHES_ANY(rust_counted, name);
    if (!is_buffer && !(block->is_in_buffer ? MATCHES_ANY(rust_vectors, name)
                                            : is_counted || MATCHES_ANY(rust_boxes, name)))
        return false;
    const struct data_type *type = rust_parameter(binary, name, instance);
    if (type && (is_counted || block->size % type->size == 0) &&
        (!block->type || block->type->size == type->size)) {
        block->type = type;
        block->start = is_counted ? aligned(RUST_COUNTS_SIZE, type) : 0;
        library_open_node(binary, block);
    }
    // The compiler keeps one copy of a buffer's functions for all types of a size; its caller has the right
    // one.
    block->is_in_buffer |= is_buffer;
    return is_buffer && (!type || !instance || instance->parent == NO_INSTANCE);
}

bool data_ask_rust(struct binary *binary, uint64_t address, struct data_block *block) {
    struct unit *unit;
    struct instance *instance = frame_instance_at(binary, address, &unit);
    if (!instance) {
        const struct binary_range *range = binary_range_at(binary, address);
        const char *name = range ? binary_function_name(binary, range->function) : NULL;
        return name && ask_rust_function(binary, name, NULL, block);
    }
    if (!die_is_in_rust_unit(&instance->die)) return false;
    for (; instance; instance = inline_tree_parent(&unit->inlines, instance))
        if (!ask_rust_function(binary, binary_source_name(binary, instance->die), instance, block))
            return false;
    return true;
}
