#include "memq/analyses/variables/answers.h"

#include "memq/recording/code/stacks.h"
#include "memq/recording/heap/objects.h"
#include "memq/recording/heap/sites.h"
#include "memq/symbols/base/pools.h"
#include "memq/tables/data/elements.h"
#include "memq/tables/names/binaries.h"

// A longer field is a run. Offsets in shorter ones cost few counters, and no search.
enum { LONGEST_PLAIN_FIELD = 32 };

// False for an allocator that does not return the block.
static bool identify_allocator(const struct function *function, struct data_block *block) {
    struct binary *binary = binaries_of(function->module);
    const char *name = binary ? binary_function_name(binary, function->index) : NULL;
    if (!name || function->kind != FUNCTION_NAMED || !strcmp(name, "posix_memalign")) return false;
    block->source = starts_with(name, "operator new[]") ? FROM_NEW_ARRAY
                    : starts_with(name, "operator new") ? FROM_NEW
                                                        : FROM_MALLOC;
    return true;
}

static struct data_block ask_rust(const struct site *site) {
    const struct stack *stack = &STACKS[site->stack];
    struct data_block block = {.size = site->max_size};
    for (uint32_t depth = 1; depth < stack->depth; depth++) {
        const struct location *location = &LOCATIONS[stack->locations[depth]];
        const struct function *function = &FUNCTIONS[location->function];
        struct binary *binary = binaries_of(function->module);
        if (function->allocator.id) continue;
        if (!binary || !data_ask_rust(binary, location->address - MODULES[function->module].bias, &block))
            break;
    }
    return block;
}

static struct data_block follow_block(const struct site *site) {
    if (site->kind != OBJECT_HEAP) return (struct data_block){0};
    const struct stack *stack = &STACKS[site->stack];
    struct data_block block = ask_rust(site);
    for (uint32_t depth = 0; !block.type && depth < stack->depth; depth++) {
        const struct location *location = &LOCATIONS[stack->locations[depth]];
        const struct function *function = &FUNCTIONS[location->function];
        struct binary *binary = binaries_of(function->module);
        if (!binary) break;
        if (!depth || function->allocator.id
                ? !identify_allocator(function, &block)
                : !data_follow_block(binary, location->address - MODULES[function->module].bias, &block))
            break;
    }
    return block;
}

bool answers_site_block(uint32_t site, struct data_block *block) {
    static ARRAY(struct known_block {
        struct data_block block;
        bool is_known;
    }) by_site;
    if (!ARRAY_EXTEND(&by_site, site + 1)) return false;
    if (!by_site.items[site].is_known)
        by_site.items[site] = (struct known_block){follow_block(&SITES[site]), true};
    *block = by_site.items[site].block;
    return true;
}

bool answers_typed_block(uint32_t site, struct data_block *block) {
    bool is_known = answers_site_block(site, block);
    if (SITES[site].type) block->type = elements_named_type(site, SITES[site].type);
    return is_known;
}

uint32_t answers_module_of(const struct home *home) {
    return home->kind == HOME_GLOBAL || home->kind == HOME_TLS ? home->owner : FUNCTIONS[home->owner].module;
}

const struct data_variable *answers_variable_of(const struct home *home) {
    struct binary *binary = home->kind == HOME_SITE ? NULL : binaries_of(answers_module_of(home));
    if (!binary) return NULL;
    if (home->kind == HOME_GLOBAL || home->kind == HOME_TLS) {
        const struct data_variable *variables;
        return home->index < data_statics(binary, &variables) ? &variables[home->index] : NULL;
    }
    const struct data_slot *slots;
    return home->index < data_slots(binary, FUNCTIONS[home->owner].index, &slots)
               ? &slots[home->index].variable
               : NULL;
}

uint64_t answers_period_of(const struct data_type *type) {
    if (!type || !type->fields.count || type->size > UINT32_MAX) return 0;
    return type->is_open ? ENDLESS : type->size;
}

struct bb_draft {
    ARRAY(struct home) homes;
    ARRAY(struct span) runs;
    bool has_failed;
};

// In a union, a field's offsets differ where other fields overlap it.
static struct span unshared_part(const struct data_type *type, const struct data_field *field) {
    struct span run = {field->offset, field->is_flexible ? ENDLESS : field->offset + field->size};
    for (size_t i = 0; i < type->fields.count; i++) {
        const struct data_field *other = &type->fields.items[i];
        uint64_t end = other->offset + other->size;
        if (end > run.start && end < run.end && other->offset < run.end) run.start = end;
        if (other->offset > run.start && other->offset < run.end) run.end = other->offset;
    }
    return run;
}

static void add_home(struct bb_draft *draft, struct home home, const struct data_type *type) {
    home.period = answers_period_of(type);
    size_t first_run = draft->runs.count;
    for (size_t i = 0; home.period && i < type->fields.count; i++) {
        const struct data_field *field = &type->fields.items[i];
        if (field->size <= LONGEST_PLAIN_FIELD && !field->is_flexible) continue;
        draft->has_failed |= !ARRAY_PUSH(&draft->runs, unshared_part(type, field));
    }
    home.run_count = draft->runs.count - first_run;
    if (home.run_count)
        array_sort(draft->runs.items + first_run, home.run_count, sizeof(struct span), compare_addresses);
    draft->has_failed |= !ARRAY_PUSH(&draft->homes, home);
}

static void add_statics(struct bb_draft *draft, uint32_t module) {
    const struct data_variable *variables;
    size_t count = binaries_info(module)->is_vgpreload ? 0 : data_statics(binaries_of(module), &variables);
    for (uint32_t i = 0; i < count; i++) {
        bool is_global = variables[i].kind == VARIABLE_GLOBAL;
        struct home home = {.start = variables[i].address + (is_global ? MODULES[module].bias : 0),
                            .size = variables[i].size,
                            .owner = module,
                            .index = i,
                            .kind = is_global ? HOME_GLOBAL : HOME_TLS};
        add_home(draft, home, variables[i].element);
    }
}

static void add_slots(struct bb_draft *draft, uint32_t function) {
    uint32_t module = FUNCTIONS[function].module;
    const struct data_slot *slots;
    size_t count = data_slots(binaries_of(module), FUNCTIONS[function].index, &slots);
    for (uint32_t i = 0; i < count; i++) {
        const struct data_slot *slot = &slots[i];
        uint64_t bias = slot->code_end == UINT64_MAX ? 0 : MODULES[module].bias;
        struct home home = {.start = slot->offset,
                            .size = slot->size,
                            .code_start = slot->code_start + bias,
                            .code_end = slot->code_end + bias,
                            .skipped = slot->skipped,
                            .lead = slot->rounding.lead,
                            .slack = max_u64(slot->rounding.alignment, 1) - 1,
                            .owner = function,
                            .index = i,
                            .kind = slot->anchor == ANCHOR_FRAME ? HOME_FRAME : HOME_REALIGNED,
                            .is_fixed = slot->is_fixed};
        add_home(draft, home, slot->variable.element);
    }
}

static void add_site(struct bb_draft *draft, uint32_t site) {
    struct data_block block = {0};
    draft->has_failed |= !answers_typed_block(site, &block);
    struct home home = {.start = block.start, .type = SITES[site].type, .owner = site, .kind = HOME_SITE};
    if (answers_period_of(block.type)) add_home(draft, home, block.type);
}

static struct homes_answer *pack(const struct bb_draft *draft, size_t *size) {
    *size = sizeof(struct homes_answer) + draft->homes.count * sizeof(struct home) +
            draft->runs.count * sizeof(struct span);
    struct homes_answer *answer = draft->has_failed ? NULL : calloc(1, *size);
    if (!answer) return NULL;
    answer->count = draft->homes.count;
    struct span *runs = (struct span *)(answer->homes + answer->count);
    for (size_t i = 0; i < draft->homes.count; i++) answer->homes[i] = draft->homes.items[i];
    for (size_t i = 0; i < draft->runs.count; i++) runs[i] = draft->runs.items[i];
    return answer;
}

void *answers_give(const struct link_request *request, size_t *size) {
    enum question question = request->address;
    uint32_t owner = request->offset;
    struct binary *binary =
        question == ASK_SITE ? NULL : binaries_of(question == ASK_MODULE ? owner : FUNCTIONS[owner].module);
    struct bb_draft draft = {0};
    if (question == ASK_SITE)
        add_site(&draft, owner);
    else if (binary)
        (question == ASK_MODULE ? add_statics : add_slots)(&draft, owner);
    struct homes_answer *answer = pack(&draft, size);
    if (answer && binary) {
        answer->has_types = data_has_types(binary);
        answer->has_tls = binary_info(binary)->tls_size;
    }
    free(draft.homes.items);
    free(draft.runs.items);
    return answer;
}
