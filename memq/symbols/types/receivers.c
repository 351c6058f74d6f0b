// The type of a heap block, from the first typed pointer that receives it.
//
// DWARF does not link a call to the variable that takes its result. So this follows the result through the
// machine code after the call, until it is in a variable, a member or an argument, or is returned.
#include "memq/symbols/types/data_private.h"
#include "memq/symbols/types/instructions.h"

enum { MAX_STEPS = 200, MAX_PATHS = 8, MAX_SPILLS = 4, COUNT_SIZE = 8 };
enum { DWARF_RBX = 3, DWARF_R12 = 12 };
enum { PRESERVED = 1 << DWARF_RBX | 1 << DWARF_RBP | 0xf << DWARF_R12 };  // across a call, up to r15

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
    struct value registers[DWARF_REGISTERS + 1];  // the last is a sink
    struct spill {
        struct stack_place place;
        struct value value;
    } spills[MAX_SPILLS];
    bool has_tested_block;  // against NULL, in the last instruction
};

struct trace {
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
static void offer(struct trace *trace, Dwarf_Die target, struct value value, bool may_be_part) {
    struct data_block *block = trace->block;
    if (block->type || value.kind != IN_BLOCK) return;
    const struct data_type *type = type_element(trace->binary, target);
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

static bool stack_place_of(struct trace *trace, const struct path *path, const ZydisDecodedOperandMem *memory,
                           struct stack_place *place) {
    struct frame_rule rule;
    unsigned base = register_number(memory->base);
    if (base != DWARF_RSP && base != DWARF_RBP) return false;
    bool is_in_frame = frame_rule_at(trace->binary, path->address, &rule) && rule.number == base;
    *place = is_in_frame ? (struct stack_place){ANCHOR_FRAME, memory->disp.value - rule.offset}
                         : (struct stack_place){ANCHOR_STACK_POINTER, memory->disp.value};
    return is_in_frame || base == DWARF_RSP;
}

static bool target_on_stack(struct trace *trace, uint64_t code, struct stack_place place, Dwarf_Die *target) {
    for (size_t i = 0; trace->layout && i < trace->layout->slots.count; i++) {
        const struct data_slot *slot = &trace->layout->slots.items[i];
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

// What the pointer that a memory operand names is declared to point to.
static bool target_in_memory(struct trace *trace, const struct path *path, const ZydisDecodedOperand *operand,
                             Dwarf_Die *target) {
    const ZydisDecodedOperandMem *memory = &operand->mem;
    struct stack_place place;
    ZyanU64 address;
    if (memory->segment == ZYDIS_REGISTER_FS) return false;
    if (stack_place_of(trace, path, memory, &place))
        return target_on_stack(trace, path->address, place, target) ||
               target_on_stack(trace, path->address + trace->instruction.decoded.length, place, target);
    if (ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&trace->instruction.decoded, operand, path->address, &address)))
        return target_in_global(trace->binary, address, target);
    const struct value *base = &path->registers[register_number(memory->base)];
    return base->kind == TYPED &&
           target_at(type_element(trace->binary, base->target), base->offset + memory->disp.value, target);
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

static struct value load(struct trace *trace, struct path *path, const ZydisDecodedOperand *operand) {
    struct value value = {0};
    struct stack_place place;
    if (operand->size != 64) return value;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return path->registers[register_number(operand->reg.value)];
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY) return value;
    const struct spill *spill =
        stack_place_of(trace, path, &operand->mem, &place) ? spill_at(path, place, false) : NULL;
    if (spill) return spill->value;
    if (target_in_memory(trace, path, operand, &value.target)) value.kind = TYPED;
    return value;
}

static void store(struct trace *trace, struct path *path, const ZydisDecodedOperand *operand,
                  struct value value) {
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        unsigned number = register_number(operand->reg.value);
        if (number != NO_REGISTER) path->registers[number] = value;
    }
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY) return;
    Dwarf_Die target;
    bool is_block = value.kind == IN_BLOCK;
    if (is_block && target_in_memory(trace, path, operand, &target))
        offer(trace, target, value, trace->block->is_kept);
    struct stack_place place;
    if (!stack_place_of(trace, path, &operand->mem, &place)) {
        trace->is_stored |= is_block;
        return;
    }
    struct spill *spill = spill_at(path, place, is_block);
    if (spill) *spill = (struct spill){place, is_block ? value : (struct value){0}};
}

// The value that the instruction leaves in its first operand.
static struct value result_of(struct trace *trace, struct path *path) {
    const ZydisDecodedOperand *to = &trace->instruction.operands[0], *from = &trace->instruction.operands[1];
    ZydisMnemonic mnemonic = trace->instruction.decoded.mnemonic;
    struct value value = {0};
    if (mnemonic == ZYDIS_MNEMONIC_MOV) {
        value = load(trace, path, from);
    } else if (mnemonic == ZYDIS_MNEMONIC_LEA && to->size == 64 && !from->mem.index) {
        value = path->registers[register_number(from->mem.base)];
        value.offset += from->mem.disp.value;
    } else if (mnemonic == ZYDIS_MNEMONIC_ADD && from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        value = load(trace, path, to);
        value.offset += from->imm.value.s;
    }
    return value;
}

static void execute(struct trace *trace, struct path *path) {
    const ZydisDecodedOperand *operands = trace->instruction.operands;
    ZydisMnemonic mnemonic = trace->instruction.decoded.mnemonic;
    path->has_tested_block =
        (mnemonic == ZYDIS_MNEMONIC_TEST || mnemonic == ZYDIS_MNEMONIC_CMP) &&
        load(trace, path, operands).kind == IN_BLOCK &&
        (mnemonic == ZYDIS_MNEMONIC_TEST || operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE);
    struct value result = result_of(trace, path);
    for (unsigned i = 0; i < trace->instruction.decoded.operand_count; i++)
        if (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            store(trace, path, &operands[i], i ? (struct value){0} : result);
}

static void look_at_registers(struct trace *trace, struct path *path) {
    for (size_t i = 0; trace->layout && i < trace->layout->pointers.count; i++) {
        struct register_pointer pointer = trace->layout->pointers.items[i];
        if (path->address < pointer.code_start || path->address >= pointer.code_end) continue;
        struct value *value = &path->registers[pointer.number];
        if (value->kind == UNKNOWN) *value = (struct value){TYPED, -pointer.addend, pointer.target};
        if (value->kind != IN_BLOCK) continue;
        bool is_callees = dwarf_haspc(&pointer.owner, trace->call) != 1;
        offer(trace, pointer.target,
              (struct value){.kind = IN_BLOCK, .offset = value->offset + pointer.addend},
              is_callees || trace->block->is_kept);
    }
}

static bool function_at(struct binary *binary, uint64_t address, Dwarf_Die *function) {
    const struct instance *instance = frame_function_at(binary, address);
    if (instance) *function = instance->die;
    return instance;
}

// A constructor tells the class of a new object better than the pointer that takes it afterwards.
static void call(struct trace *trace, struct path *path, uint64_t callee) {
    Dwarf_Die function, target;
    if (callee && trace->block->source != FROM_MALLOC && path->registers[DWARF_RDI].kind == IN_BLOCK &&
        function_at(trace->binary, callee, &function) &&
        die_first_child(function, DW_TAG_formal_parameter, &target) && die_to_type(&target) &&
        type_to_target(&target))
        offer(trace, target, path->registers[DWARF_RDI], true);
    for (unsigned number = 0; number < DWARF_REGISTERS; number++)
        if (!(PRESERVED >> number & 1)) path->registers[number] = (struct value){0};
}

static void give_back(struct trace *trace, struct value value) {
    if (value.kind != IN_BLOCK) return;
    Dwarf_Die target;
    if (function_at(trace->binary, trace->call, &target) && die_to_type(&target) && type_to_target(&target))
        offer(trace, target, value, trace->block->is_kept);
    trace->is_returned |= value.offset == 0;
}

static bool is_new_step(struct trace *trace, uint64_t address) {
    const struct binary_range *range = binary_range_at(trace->binary, address);
    if (!range || range->function != trace->function || trace->steps == MAX_STEPS) return false;
    for (size_t i = 0; i < trace->steps; i++)
        if (trace->visited[i] == address) return false;
    trace->visited[trace->steps++] = address;
    return true;
}

// The way on which the allocation failed is left out: it tends to end in a call that does not return.
static uint64_t branch(struct trace *trace, struct path *path, uint64_t target, uint64_t next) {
    ZydisMnemonic mnemonic = trace->instruction.decoded.mnemonic;
    if (path->has_tested_block && mnemonic == ZYDIS_MNEMONIC_JZ) return next;
    if (path->has_tested_block && mnemonic == ZYDIS_MNEMONIC_JNZ) return target;
    if (trace->path_count < MAX_PATHS) {
        trace->paths[trace->path_count] = *path;
        trace->paths[trace->path_count++].address = target;
    }
    return next;
}

static void follow(struct trace *trace, struct path path) {
    while (is_new_step(trace, path.address)) {
        look_at_registers(trace, &path);
        if (trace->block->type || !instruction_decode(trace->binary, path.address, &trace->instruction))
            return;
        uint64_t next = path.address + trace->instruction.decoded.length;
        const ZydisDecodedOperand *first = trace->instruction.operands;
        uint64_t target = first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? next + first->imm.value.s : 0;
        switch (trace->instruction.decoded.meta.category) {
        case ZYDIS_CATEGORY_RET: give_back(trace, path.registers[DWARF_RAX]); return;
        case ZYDIS_CATEGORY_CALL: call(trace, &path, target); break;
        case ZYDIS_CATEGORY_UNCOND_BR: next = target; break;
        case ZYDIS_CATEGORY_COND_BR: next = branch(trace, &path, target, next); break;
        default: execute(trace, &path);
        }
        path.address = next;
    }
}

static bool follow_block(struct binary *binary, uint64_t address, struct data_block *block) {
    const struct binary_range *range = binary_range_at(binary, address);
    if (!range || range->kind == BINARY_RANGE_STUB || (block->type = library_allocated_type(binary, address)))
        return false;
    struct trace trace = {.binary = binary,
                          .block = block,
                          .call = address,
                          .function = range->function,
                          .layout = frame_layout_of(binary, range->function)};
    if (!instruction_decode(binary, address, &trace.instruction)) return false;
    struct value result = {.kind = IN_BLOCK};
    if (trace.instruction.decoded.meta.category == ZYDIS_CATEGORY_CALL)
        trace.paths[trace.path_count++] = (struct path){.address = address + trace.instruction.decoded.length,
                                                        .registers[DWARF_RAX] = result};
    else
        give_back(&trace, result);
    while (trace.path_count && !block->type) follow(&trace, trace.paths[--trace.path_count]);
    block->is_kept |= trace.is_stored;
    return trace.is_returned && !block->type;
}

bool data_follow_block(struct binary *binary, uint64_t address, struct data_block *block) {
    bool is_returned = follow_block(binary, address, block);
    library_open_node(binary, block);
    return is_returned;
}
