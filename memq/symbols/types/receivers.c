// The type of a heap block, from the first typed pointer that receives it.
//
// DWARF does not link a call to the variable that takes its result. So this follows the result through the
// machine code after the call, until it is in a variable, a member or an argument, or is returned.
#include "memq/arch/instruction.h"
#include "memq/symbols/types/data_private.h"

enum { MAX_STEPS = 200, MAX_PATHS = 8, MAX_SPILLS = 4, COUNT_SIZE = 8 };

struct value {
    enum { UNKNOWN, IN_BLOCK, TYPED } kind;
    int64_t offset;    // from the block's start, or from that of the `target`
    Dwarf_Die target;  // what some other pointer points to
};

struct stack_place {
    enum data_anchor anchor;
    int64_t offset;
};

struct path {
    uint64_t address;
    struct value registers[INPUT_NONE + 1];  // Only the general ones are ever known.
    struct spill {
        struct stack_place place;
        struct value value;
    } spills[MAX_SPILLS];
    bool has_tested_block;  // against NULL, in the last instruction
};

struct search {
    struct binary *binary;
    struct data_block *block;
    uint64_t call;
    uint32_t function;
    const struct frame_layout *layout;
    bool is_returned, is_stored;
    struct path paths[MAX_PATHS];
    size_t path_count;
    uint64_t visited[MAX_STEPS];
    size_t steps;

    struct instruction instruction;
};

// Rust's allocators return `*mut u8` where C's return `void *`. In C, that name would be a typedef's.
static bool is_rusts_byte(const struct data_type *type) {
    Dwarf_Die die = type->die;
    const char *name = dwarf_tag(&die) == DW_TAG_base_type ? dwarf_diename(&die) : NULL;
    return name && !strcmp(name, "u8");
}

// A callee's parameter, or a pointer to a base class, may mean only the block's first part. Such a type must
// account for the whole block.
static void offer(struct search *search, Dwarf_Die target, struct value value, bool may_be_part) {
    struct data_block *block = search->block;
    if (block->type || value.kind != IN_BLOCK) return;
    const struct data_type *type = type_element(search->binary, target);
    if (!type || is_rusts_byte(type)) return;
    uint64_t start = value.offset;
    if (block->source == FROM_NEW_ARRAY) {
        uint64_t count_size = type->alignment > COUNT_SIZE ? type->alignment : COUNT_SIZE;
        if (start && (start != count_size || !type->fields.count)) return;
        if (start > block->size || (block->size - start) % type->size) return;
    } else if (start || ((may_be_part || block->source == FROM_NEW) && type->size != block->size)) {
        return;
    }
    block->type = type;
    block->start = start;
}

// What the pointer at `offset` in an object of `type` points to.
static bool target_at(const struct data_type *type, int64_t offset, Dwarf_Die *target) {
    if (!type || offset < 0) return false;
    if (!type->is_open) offset %= type->size;
    size_t found = !type->fields.count;
    *target = type->die;
    for (size_t i = 0; i < type->fields.count; i++) {
        const struct data_field *field = &type->fields.items[i];
        if ((uint64_t)offset < field->offset ||
            (offset - field->offset >= field->size && !field->is_flexible))
            continue;
        *target = field->type_die;
        found++;
    }
    return found == 1 && target->addr && type_to_target(target);
}

static bool stack_place_of(struct search *search, const struct path *path, struct stack_place *place) {
    struct frame_rule rule;
    const struct memory_operand *memory = &search->instruction.memory;
    unsigned base = memory->base;
    if (base != linkage.stack_pointer && base != linkage.frame_pointer) return false;
    bool is_in_frame = frame_rule_at(search->binary, path->address, &rule) && rule.number == base;
    *place = is_in_frame ? (struct stack_place){ANCHOR_FRAME, memory->displacement - rule.offset}
                         : (struct stack_place){ANCHOR_STACK_POINTER, memory->displacement};
    return is_in_frame || base == linkage.stack_pointer;
}

static bool target_on_stack(struct search *search, uint64_t code, struct stack_place place,
                            Dwarf_Die *target) {
    for (size_t i = 0; search->layout && i < search->layout->slots.count; i++) {
        const struct data_slot *slot = &search->layout->slots.items[i];
        uint64_t offset = place.offset - slot->offset;
        if (slot->anchor == place.anchor && !slot->rounding.alignment && offset < slot->size &&
            code >= slot->code_start && code < slot->code_end &&
            target_at(slot->variable.element, slot->skipped + offset, target))
            return true;
    }
    return false;
}

static bool target_in_global(struct binary *binary, uint64_t address, Dwarf_Die *target) {
    const struct data_variable *variables;
    size_t count = data_has_types(binary) ? data_statics(binary, &variables) : 0;
    while (count && variables[count - 1].kind == VARIABLE_TLS) count--;
    const struct data_variable *global =
        count ? array_floor(variables, count, sizeof *variables, address) : NULL;
    return global && address - global->address < global->size &&
           target_at(global->element, address - global->address, target);
}

// What the pointer that the instruction's memory operand names is declared to point to.
static bool target_in_memory(struct search *search, const struct path *path, Dwarf_Die *target) {
    const struct memory_operand *memory = &search->instruction.memory;
    struct stack_place place;
    if (memory->is_thread_local) return false;
    if (stack_place_of(search, path, &place))
        return target_on_stack(search, path->address, place, target) ||
               target_on_stack(search, path->address + search->instruction.length, place, target);
    if (instruction_fixed_address(&search->instruction))
        return target_in_global(search->binary, memory->displacement, target);
    const struct value *base = &path->registers[memory->base];
    return base->kind == TYPED &&
           target_at(type_element(search->binary, base->target), base->offset + memory->displacement, target);
}

// The spill that an operand names, else if `may_be_new` a vacant one; or NULL.
static struct spill *spill_at(struct path *path, struct stack_place place, bool may_be_new) {
    struct spill *vacant = NULL;
    for (struct spill *spill = path->spills; spill < path->spills + MAX_SPILLS; spill++) {
        if (spill->value.kind == UNKNOWN)
            vacant = spill;
        else if (spill->place.anchor == place.anchor && spill->place.offset == place.offset)
            return spill;
    }
    return may_be_new ? vacant : NULL;
}

// The instruction's first input, if that is as wide as a pointer.
static struct value load(struct search *search, struct path *path) {
    struct value value = {0};
    struct stack_place place;
    if (search->instruction.width != sizeof(void *)) return value;
    if (search->instruction.inputs[0] != INPUT_MEMORY) return path->registers[search->instruction.inputs[0]];
    const struct spill *spill = stack_place_of(search, path, &place) ? spill_at(path, place, false) : NULL;
    if (spill) return spill->value;
    if (target_in_memory(search, path, &value.target)) value.kind = TYPED;
    return value;
}

static void store(struct search *search, struct path *path, struct value value) {
    Dwarf_Die target;
    bool is_block = value.kind == IN_BLOCK;
    if (is_block && target_in_memory(search, path, &target))
        offer(search, target, value, search->block->is_kept);
    struct stack_place place;
    if (!stack_place_of(search, path, &place)) {
        search->is_stored |= is_block;
        return;
    }
    struct spill *spill = spill_at(path, place, is_block);
    if (spill) *spill = (struct spill){place, is_block ? value : (struct value){0}};
}

static struct value result_of(struct search *search, struct path *path) {
    const struct instruction *instruction = &search->instruction;
    struct value value = {0};
    if (instruction->opcode == OP_COPY) {
        value = load(search, path);
    } else if (instruction->opcode == OP_ADDRESS && instruction->width == sizeof(void *) &&
               instruction->memory.index == INPUT_NONE) {
        value = path->registers[instruction->memory.base];
        value.offset += instruction->memory.displacement;
    } else if (instruction->opcode == OP_ADD && instruction->inputs[1] == INPUT_IMMEDIATE) {
        value = load(search, path);
        value.offset += instruction->immediate;
    }
    return value;
}

static void execute(struct search *search, struct path *path) {
    path->has_tested_block = search->instruction.may_test_for_zero && load(search, path).kind == IN_BLOCK;
    struct value result = result_of(search, path);
    if (search->instruction.memory.is_written) store(search, path, result);
    for (unsigned number = 0; number < linkage.general_registers; number++)
        if (search->instruction.writes & REG_BIT(number)) path->registers[number] = result;
}

static void look_at_registers(struct search *search, struct path *path) {
    for (size_t i = 0; search->layout && i < search->layout->pointers.count; i++) {
        struct register_pointer pointer = search->layout->pointers.items[i];
        if (path->address < pointer.code_start || path->address >= pointer.code_end) continue;
        struct value *value = &path->registers[pointer.number];
        if (value->kind == UNKNOWN) *value = (struct value){TYPED, -pointer.addend, pointer.target};
        if (value->kind != IN_BLOCK) continue;
        bool is_callees = dwarf_haspc(&pointer.owner, search->call) != 1;
        offer(search, pointer.target,
              (struct value){.kind = IN_BLOCK, .offset = value->offset + pointer.addend},
              is_callees || search->block->is_kept);
    }
}

static bool function_at(struct binary *binary, uint64_t address, Dwarf_Die *function) {
    const struct instance *instance = frame_function_at(binary, address);
    if (instance) *function = instance->die;
    return instance;
}

// A constructor tells the class of a new object better than the pointer that takes it afterwards.
static void call(struct search *search, struct path *path, uint64_t callee) {
    Dwarf_Die function, target;
    struct value object = path->registers[calling_convention.integer_arguments[0]];
    if (callee && search->block->source != FROM_MALLOC && object.kind == IN_BLOCK &&
        function_at(search->binary, callee, &function) &&
        die_first_child(function, DW_TAG_formal_parameter, &target) && die_to_type(&target) &&
        type_to_target(&target))
        offer(search, target, object, true);
    for (unsigned number = 0; number < linkage.general_registers; number++)
        if (calling_convention.caller_saved & REG_BIT(number)) path->registers[number] = (struct value){0};
}

static void give_back(struct search *search, struct value value) {
    if (value.kind != IN_BLOCK) return;
    Dwarf_Die target;
    if (function_at(search->binary, search->call, &target) && die_to_type(&target) && type_to_target(&target))
        offer(search, target, value, search->block->is_kept);
    search->is_returned |= value.offset == 0;
}

static bool is_new_step(struct search *search, uint64_t address) {
    const struct binary_range *range = binary_range_at(search->binary, address);
    if (!range || range->function != search->function || search->steps == MAX_STEPS) return false;
    for (size_t i = 0; i < search->steps; i++)
        if (search->visited[i] == address) return false;
    search->visited[search->steps++] = address;
    return true;
}

// The way on which the allocation failed is left out: it tends to end in a call that does not return.
static uint64_t branch(struct search *search, struct path *path, uint64_t target, uint64_t next) {
    if (path->has_tested_block && search->instruction.equality)
        return search->instruction.equality > 0 ? next : target;
    if (search->path_count < MAX_PATHS) {
        search->paths[search->path_count] = *path;
        search->paths[search->path_count++].address = target;
    }
    return next;
}

static bool decode_at(struct search *search, uint64_t address) {
    uint8_t code[MAX_INSTRUCTION_LENGTH];
    size_t size = binary_read(search->binary, address, code, sizeof code);
    return instruction_decode(code, size, address, &search->instruction);
}

static void follow(struct search *search, struct path path) {
    while (is_new_step(search, path.address)) {
        look_at_registers(search, &path);
        if (search->block->type || !decode_at(search, path.address)) return;
        uint64_t next = path.address + search->instruction.length, target = search->instruction.target;
        switch (search->instruction.opcode) {
        case OP_RETURN: give_back(search, path.registers[calling_convention.integer_result]); return;
        case OP_CALL: call(search, &path, target); break;
        case OP_BRANCH: next = branch(search, &path, target, next); break;
        default:
            execute(search, &path);
            if (search->instruction.is_jump) next = target;
        }
        path.address = next;
    }
}

static bool follow_block(struct binary *binary, uint64_t address, struct data_block *block) {
    const struct binary_range *range = binary_range_at(binary, address);
    if (!range || range->kind == BINARY_RANGE_STUB || (block->type = library_allocated_type(binary, address)))
        return false;
    struct search search = {.binary = binary,
                            .block = block,
                            .call = address,
                            .function = range->function,
                            .layout = frame_layout_of(binary, range->function)};
    if (!decode_at(&search, address)) return false;
    struct value result = {.kind = IN_BLOCK};
    search.paths->address = address + search.instruction.length;
    search.paths->registers[calling_convention.integer_result] = result;
    search.path_count = search.instruction.opcode == OP_CALL;
    if (!search.path_count) give_back(&search, result);
    while (search.path_count && !block->type) follow(&search, search.paths[--search.path_count]);
    block->is_kept |= search.is_stored;
    return search.is_returned && !block->type;
}

bool data_follow_block(struct binary *binary, uint64_t address, struct data_block *block) {
    bool is_returned = follow_block(binary, address, block);
    library_open_node(binary, block);
    return is_returned;
}
