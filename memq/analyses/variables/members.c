#include "memq/analyses/variables/members.h"

#include "memq/analyses/variables/answers.h"
#include "memq/recording/code/stacks.h"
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

// Where in its binary the innermost call of a function on a stack has got to, or 0.
static uint64_t code_on_stack(uint32_t function, const struct stack *stack) {
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        const struct location *location = &LOCATIONS[stack->locations[depth]];
        if (location->function == function)
            return location->address - MODULES[FUNCTIONS[function].module].bias;
    }
    return 0;
}

// The slot at an offset from the canonical frame address. A variable that is in scope at `code` goes before
// others, and a tie between two names gives NULL. Slots that hold a value only for a time were stored to, so
// nothing is born there.
static const struct data_slot *slot_at(const struct data_slot *slots, size_t count, int64_t offset,
                                       uint64_t code) {
    const struct data_slot *found[2] = {0};  // by whether it is in scope, as is the next
    bool is_tied[2] = {0};
    for (const struct data_slot *slot = slots; slot < slots + count; slot++) {
        if (!slot->is_fixed || slot->anchor != ANCHOR_FRAME || slot->rounding.alignment ||
            (uint64_t)(offset - slot->offset) >= slot->size)
            continue;
        bool is_in_scope = code >= slot->code_start && code < slot->code_end;
        if (found[is_in_scope] && strcmp(found[is_in_scope]->variable.name, slot->variable.name) != 0)
            is_tied[is_in_scope] = true;
        found[is_in_scope] = slot;
    }
    bool has_one_in_scope = found[true];
    return is_tied[has_one_in_scope] ? NULL : found[has_one_in_scope];
}

struct member variables_local_at(uint32_t function, int64_t offset, uint32_t stack) {
    struct binary *binary = binaries_of(FUNCTIONS[function].module);
    if (!binary || FUNCTIONS[function].kind != FUNCTION_NAMED) return (struct member){0};
    binaries_lock();
    const struct data_slot *slots = NULL;
    size_t count = data_slots(binary, FUNCTIONS[function].index, &slots);
    offset -= RETURN_ADDRESS_SIZE;
    const struct data_slot *slot = slot_at(slots, count, offset, code_on_stack(function, &STACKS[stack]));
    struct member member = {0};
    if (slot)
        member = member_of(slot->variable.name,
                           field_at(slot->variable.element, offset - slot->offset + slot->skipped));
    binaries_unlock();
    return member;
}
