#include "memq/analyses/variables/copies.h"

#include <sqlite3.h>

#include "memq/tables/names/binaries.h"
#include "memq/tables/names/names.h"

static bool is_copier(const char *function) {
    static const char *const patterns[] = {
        "*memcpy*",
        "*memmove*",
        "*mempcpy*",
        "std::__relocate*",
        "std::*uninitialized_*",
        "std::__copy_move*",
        "std::_Construct*",
        "std::construct_at*",
        "std::*allocator*::construct*",
        "__gnu_cxx::new_allocator*::construct*",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        // A template's name may start with its return type.
        const char *name = strstr(function, " std::");
        if (!sqlite3_strglob(patterns[i], function) || (name && !sqlite3_strglob(patterns[i], name + 1)))
            return true;
    }
    return false;
}

// `shop::Cart::Cart(shop::Cart&&)`, or the same with `const&`.
static bool is_copy_constructor(const struct binary_function *function) {
    const char *own_name = strrchr(function->name, ':');
    if (!own_name || own_name == function->name) return false;
    int class_length = own_name - 1 - function->name;
    const char *parameter = function->signature + strlen(function->name);
    if (strncmp(function->signature, function->name, strlen(function->name)) != 0 || *parameter != '(' ||
        strncmp(parameter + 1, function->name, class_length) != 0 ||
        !memmem(function->name, class_length, own_name + 1, strlen(own_name + 1)))
        return false;
    const char *rest = parameter + 1 + class_length;
    return !strcmp(rest, "&&)") || !strcmp(rest, " const&)");
}

bool copies_objects(const struct access_site *access_site) {
    const struct basic_block *bb = &BASIC_BLOCKS[access_site->bb];
    const struct binary_function *function = &names.functions.items[bb->function].source;
    if (is_copier(function->name) || is_copy_constructor(function)) return true;
    uint32_t module = FUNCTIONS[bb->function].module;
    if (!binaries_of(module)) return false;
    const struct binary_frame *frames;
    size_t count =
        binary_frames(binaries_of(module), access_site_address(access_site) - MODULES[module].bias, &frames);
    for (size_t i = 0; i < count; i++)
        if (is_copier(frames[i].function)) return true;
    return false;
}
