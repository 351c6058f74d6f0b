// Turns the members of the standard libraries' strings, vectors and wrappers into what they stand for.
#include "memq/symbols/names/runtime.h"
#include "memq/symbols/types/data_private.h"

enum { WORD = 8 };

// These are known by their layout, since Clang only declares a class that the library instantiates.
#define OF_CHARS "basic_string<char, std::*char_traits<char>, std::"
static const char *const gnu_strings[] = {"std::__cxx11::" OF_CHARS "allocator<char>*"};
static const char *const cow_strings[] = {"std::" OF_CHARS "allocator<char>*"};
static const char *const libcxx_strings[] = {"std::__1::" OF_CHARS "__1::allocator<char>*"};

// The rest are known by their members, which have had several names.
static const char *const strings[] = {"std::__cxx11::basic_string<char,*",
                                      "std::basic_string_view<char,*",
                                      "std::__1::basic_string_view<char,*",
                                      "alloc::string::String",
                                      "&str",
                                      "&mut str",
                                      "alloc::boxed::Box<str[,>]*"};
static const char *const lengths[] = {"_M_string_length", "_M_len", "__size", "__size_", "size",
                                      "length",           "len"};
static const char *const cxx_vectors[] = {"std::vector<*", "std::__1::vector<*"};
static const char *const vector_starts[] = {"_M_start", "__begin_"};
static const char *const rust_vectors[] = {"alloc::vec::Vec<*"};
static const char *const capacities[] = {"cap"};
static const char *const options[] = {"core::option::Option<*"};
static const char *const libraries[] = {"std::*", "__gnu_cxx::*", "core::*", "alloc::*"};

// The values that a class's members gave, at the end of the list.
struct members {
    struct value_list *list;
    size_t first;
    struct data_value whole;
};

// The first with one of these names; or, with none, the first pointer.
static const struct data_value *find(const struct members *members, const char *const *names, size_t count) {
    for (size_t i = members->first; i < members->list->values.count; i++) {
        const struct data_value *value = &members->list->values.items[i];
        const char *dot = value->name ? strrchr(value->name, '.') : NULL;
        if (names ? matches_any(names, count, dot ? dot + 1 : value->name) : value->kind == VALUE_POINTER)
            return value;
    }
    return NULL;
}

#define FIND(members, names) find(members, names, COUNT_OF(names))

static void replace(const struct members *members, const struct data_value *values, size_t count) {
    members->list->values.count = members->first;
    for (size_t i = 0; i < count; i++)
        (void)DATA_CHECK(members->list->binary, ARRAY_PUSH(&members->list->values, values[i]));
}

static void make_string(const struct members *members, enum value_kind kind, uint64_t offset,
                        uint64_t length_offset) {
    struct data_value text = members->whole;
    text.kind = kind;
    text.offset = offset;
    text.other_offset = length_offset;
    replace(members, &text, 1);
}

static void make_vector(const struct members *members, struct data_value data, struct data_value size,
                        struct data_value capacity) {
    struct binary *binary = members->list->binary;
    data.name = type_joined_name(binary, members->whole.name, "data");
    size.name = type_joined_name(binary, members->whole.name, "size");
    capacity.name = type_joined_name(binary, members->whole.name, "capacity");
    replace(members, (struct data_value[]){data, size, capacity}, 3);
}

// Both libraries keep the start, the end, and the end of the storage, in that order.
static void simplify_cxx_vector(const struct members *members) {
    const struct data_value *start = FIND(members, vector_starts);
    if (!start || start->kind != VALUE_POINTER ||
        start->offset + 3 * WORD > members->whole.offset + members->whole.size)
        return;
    struct data_value size = *start;
    size.kind = VALUE_DISTANCE;
    size.type = "size_t";
    size.element_size = data_target(members->list->binary, start).size;
    size.other_offset = start->offset + WORD;
    struct data_value capacity = size;
    capacity.other_offset += WORD;
    // libc++'s vector<bool> has numbers after its pointer.
    if (size.element_size && !FIND(members, lengths)) make_vector(members, *start, size, capacity);
}

// Since Rust 1.82 the pointer is to bytes, and only the type's parameter tells the elements.
static void simplify_rust_vector(const struct members *members, Dwarf_Die type) {
    const struct data_value *pointer = find(members, NULL, 0), *size = FIND(members, lengths),
                            *capacity = FIND(members, capacities);
    if (!pointer || !size || !capacity) return;
    struct data_value data = *pointer;
    Dwarf_Die element;
    if (die_first_child(type, DW_TAG_template_type_parameter, &element) && die_to_type(&element))
        data.target = element;
    make_vector(members, data, *size, *capacity);
}

// Drops the variant's name, and `Some.__0` from the names of what it holds.
static void simplify_option(const struct members *members) {
    struct value_list *list = members->list;
    const char *prefix = type_joined_name(list->binary, members->whole.name, "Some.__0");
    if (list->values.count < members->first + 2) return;
    for (size_t i = members->first + 1; i < list->values.count; i++) {
        struct data_value value = list->values.items[i];
        if (value.name && starts_with(value.name, prefix)) {
            const char *rest = value.name + strlen(prefix);
            value.name = type_joined_name(list->binary, members->whole.name, *rest ? rest + 1 : NULL);
        }
        list->values.items[i - 1] = value;
    }
    list->values.count--;
}

void library_simplify_values(struct value_list *list, size_t first, Dwarf_Die type, struct data_value whole,
                             bool has_own_name) {
    const char *name = type_without_keyword(type_name(list->binary, &type));
    const struct members *members = &(struct members){list, first, whole};
    if (MATCHES_ANY(gnu_strings, name)) {
        make_string(members, VALUE_STRING, whole.offset, whole.offset + WORD);
    } else if (MATCHES_ANY(cow_strings, name)) {
        make_string(members, VALUE_COW_STRING, whole.offset, 0);
    } else if (MATCHES_ANY(libcxx_strings, name)) {
        make_string(members, VALUE_LIBCXX_STRING, whole.offset, 0);
    } else if (MATCHES_ANY(strings, name)) {
        const struct data_value *pointer = find(members, NULL, 0), *length = FIND(members, lengths);
        if (pointer && length) make_string(members, VALUE_STRING, pointer->offset, length->offset);
    } else if (MATCHES_ANY(cxx_vectors, name)) {
        simplify_cxx_vector(members);
    } else if (MATCHES_ANY(rust_vectors, name)) {
        simplify_rust_vector(members, type);
    } else if (MATCHES_ANY(options, name)) {
        simplify_option(members);
    } else if (MATCHES_ANY(libraries, name) && has_own_name && list->values.count == first + 1) {
        list->values.items[first].name = whole.name;
    }
}
