#include "memq/analyses/variables/members.h"

#include "memq/analyses/variables/answers.h"
#include "memq/recording/heap/sites.h"
#include "memq/symbols/base/pools.h"
#include "memq/tables/names/binaries.h"

// In a union, the first that lies there.
static const char *field_at(const struct data_type *type, uint64_t offset) {
    if (!type || !type->size) return NULL;
    if (!type->is_open) offset %= type->size;
    for (size_t i = 0; i < type->fields.count && type->fields.items[i].offset <= offset; i++) {
        const struct data_field *field = &type->fields.items[i];
        if (field->name && (field->is_flexible || offset < field->offset + field->size)) return field->name;
    }
    return NULL;
}

// The members of a library's atomic or mutex have reserved names in C and C++, and this one in Rust.
static bool is_library_member(const char *path) {
    return starts_with(path, "_M_") || starts_with(path, "__") || !strcmp(path, "v.value");
}

static struct member member_of(const char *owner, const char *field) {
    const char *start = field ? field : "", *end = start;
    for (const char *part = start; *end && !is_library_member(part); part = end + 1)
        end = strchrnul(part, '.');
    return (struct member){owner, start, end - start};
}

static struct member in_block(uint32_t site, uint64_t offset) {
    struct data_block block;
    if (!answers_typed_block(site, &block) || offset < block.start) return (struct member){0};
    const char *field = field_at(block.type, offset - block.start);
    return member_of(field ? block.type->name : NULL, field);
}

static struct member in_module(uint32_t module, uint64_t address) {
    struct binary *binary = binaries_of(module);
    const struct data_variable *variables = NULL;
    size_t count = binary ? data_statics(binary, &variables) : 0;
    while (count && variables[count - 1].kind != VARIABLE_GLOBAL) count--;
    const struct data_variable *variable = array_floor(variables, count, sizeof *variables, address);
    if (!variable || address >= variable->address + variable->size) return (struct member){0};
    return member_of(variable->name, field_at(variable->element, address - variable->address));
}

struct member variables_member_at(uint32_t site, uint32_t module, uint64_t offset) {
    binaries_lock();
    struct member member = site ? in_block(site, offset) : in_module(module, offset);
    binaries_unlock();
    return member;
}
