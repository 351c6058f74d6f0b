// A binary's functions, and the source frames at its addresses.
#include "memq/symbols/binary_private.h"

#include <inttypes.h>

#include "memq/symbols/names/names.h"
#include "memq/symbols/names/runtime.h"

static const char *offset_name(struct binary *binary, uint64_t address) {
    return string_pool_format(binary->strings, "%s+0x%" PRIx64, basename(binary->info.path), address);
}

uint64_t binary_function_entry(const struct binary *binary, uint32_t function) {
    return binary->code.functions.items[function].entry;
}

const char *binary_function_name(struct binary *binary, uint32_t function) {
    struct function_details *details = &binary->details[function];
    const struct code_function *code = &binary->code.functions.items[function];
    if (details->name) return details->name;
    if (!code->symbol) return details->name = offset_name(binary, code->entry);
    return details->name =
               string_pool_adopt(binary->strings, function_name(code->symbol->name, code->symbol->length));
}

const char *binary_function_signature(struct binary *binary, uint32_t function) {
    struct function_details *details = &binary->details[function];
    const struct symbol *symbol = binary->code.functions.items[function].symbol;
    if (!symbol) return binary_function_name(binary, function);
    if (!details->signature)
        details->signature =
            string_pool_adopt(binary->strings, function_signature(symbol->name, symbol->length));
    return details->signature;
}

static bool has_symbol(const struct binary *binary, uint32_t function, const char *name) {
    const struct code_function *code = &binary->code.functions.items[function];
    if (!code->symbol) return false;
    const struct symbol *end = binary->symbols.code.items + binary->symbols.code.count;
    for (const struct symbol *alias = code->symbol; alias < end && alias->address == code->entry; alias++)
        if (symbol_is_named(alias, name)) return true;
    return false;
}

static bool find_unit(struct binary *binary, uint64_t address, struct unit **unit) {
    binary_read_all(binary);
    return debug_info_unit_at(&binary->debug, address, unit);
}

// Leaves the outputs alone when the unit has no row for the address.
static bool find_line(struct binary *binary, struct unit *unit, uint64_t address, const char **file,
                      uint32_t *line) {
    const struct line_row *row = line_table_row_at(&unit->lines, address);
    if (!row) return true;
    if (!debug_info_path(&binary->debug, unit, row->file, file)) return false;
    *line = *file ? row->line : 0;
    return true;
}

// A symbol of Fortran's is not the name in the source, and each compiler has its own rules for them.
static bool take_fortran_name(struct binary *binary, const struct instance *instance,
                              struct function_details *details) {
    Dwarf_Die declaration = die_declaration(instance->die);
    if (!die_is_in_fortran_unit(&declaration) || !dwarf_hasattr(&declaration, DW_AT_name)) return true;
    details->name = details->signature = debug_info_qualified_name(&binary->debug, &declaration);
    return details->name != NULL;
}

// Assembly, compiler-made functions and builds with line tables only have no declarations, so the first line
// stands in.
static bool find_declaration(struct binary *binary, uint64_t entry, struct function_details *details) {
    struct unit *unit;
    if (!find_unit(binary, entry, &unit)) return false;
    if (!unit) return true;
    struct instance *instance = inline_tree_instance_at(&unit->inlines, entry);
    const struct instance *first_call = NULL;
    for (; instance && instance->parent != NO_INSTANCE;
         instance = inline_tree_parent(&unit->inlines, instance))
        first_call = instance;
    if (instance && (!take_fortran_name(binary, instance, details) ||
                     !debug_info_declaration(&binary->debug, &instance->die, &details->file, &details->line)))
        return false;
    if (details->file) return true;
    if (!first_call) return find_line(binary, unit, entry, &details->file, &details->line);
    if (!debug_info_path(&binary->debug, unit, first_call->call_file, &details->file)) return false;
    details->line = details->file ? first_call->call_line : 0;
    return true;
}

static const struct function_details *details_of(struct binary *binary, uint32_t function) {
    struct function_details *details = &binary->details[function];
    if (details->is_declared) return details;
    const struct code_function *code = &binary->code.functions.items[function];
    if (!binary_function_name(binary, function) || !find_declaration(binary, code->entry, details))
        return NULL;
    bool is_libc_start = binary->info.has_interpreter && code->entry == binary->file.header.e_entry;
    details->is_runtime = binary->info.is_runtime || is_libc_start || is_runtime_source(details->file) ||
                          (code->symbol && is_runtime_function(code->symbol->name, details->name));
    details->is_declared = true;
    return details;
}

bool binary_function(struct binary *binary, uint32_t function, struct binary_function *out) {
    const struct function_details *details = details_of(binary, function);
    if (!details) return false;
    *out = (struct binary_function){.entry = binary_function_entry(binary, function),
                                    .name = details->name,
                                    .signature = binary_function_signature(binary, function),
                                    .file = details->file,
                                    .line = details->line,
                                    .is_runtime = details->is_runtime};
    return out->signature != NULL;
}

static bool is_text(const char *text, const char *wanted) { return text && strcmp(text, wanted) == 0; }

// Fortran's symbols are MAIN__ for the program, solve_ for `solve`, and `step` for solve::step. Only the
// DWARF tells whether a symbol of such a form is Fortran's, so it is read for those alone.
static bool has_fortran_name(struct binary *binary, uint32_t function, const char *name) {
    const char *own = binary_function_name(binary, function), *last = strrchr(name, ':');
    bool may_have = own && (is_text(own, "MAIN__") || (last && is_text(own, last + 1)) ||
                            (starts_with(own, name) && is_text(own + strlen(name), "_")));
    const struct function_details *details = may_have ? details_of(binary, function) : NULL;
    return details && is_text(details->name, name);
}

uint32_t binary_find_function(struct binary *binary, const char *name, uint32_t from) {
    bool may_be_signature = strchr(name, '(') != NULL;
    for (uint32_t function = from; function < binary->info.function_count; function++)
        if (has_symbol(binary, function, name) || is_text(binary_function_name(binary, function), name) ||
            (may_be_signature && is_text(binary_function_signature(binary, function), name)) ||
            has_fortran_name(binary, function, name))
            return function;
    return BINARY_NO_FUNCTION;
}

// An inlined function is spelled as its own symbol is, or would be.
static const char *inlined_name(struct binary *binary, struct source_function *function, const char *symbol) {
    if (is_mangled(symbol)) return string_pool_adopt(binary->strings, function_name(symbol, strlen(symbol)));
    if (function->has_machine_function && !die_is_in_fortran_unit(&function->declaration))
        return binary_function_name(binary, function->machine_function);
    return debug_info_qualified_name(&binary->debug, &function->declaration);
}

static const struct source_function *inlined_function(struct binary *binary, struct instance *instance) {
    struct source_function *function = debug_info_function(&binary->debug, instance);
    if (!function || function->name) return function;
    const char *symbol = die_string(&instance->die, DW_AT_linkage_name);
    if (!symbol) symbol = die_string(&instance->die, DW_AT_MIPS_linkage_name);
    if (!symbol) symbol = "";

    const char *file = NULL;
    if (!binary->info.is_runtime &&
        !debug_info_declaration(&binary->debug, &instance->die, &file, &function->line))
        return NULL;
    function->name = inlined_name(binary, function, symbol);
    if (!function->name) return NULL;
    function->is_declared = file;
    function->is_runtime =
        binary->info.is_runtime || is_runtime_function(symbol, function->name) || is_runtime_source(file);
    return function;
}

const char *binary_source_name(struct binary *binary, Dwarf_Die function) {
    const struct source_function *source = inlined_function(binary, &(struct instance){.die = function});
    return DATA_CHECK(binary, source) ? source->name : "";
}

// Adds the inlined frames, and leaves in `frame` the place that remains for the machine function.
static bool add_inlined_frames(struct binary *binary, uint64_t address, struct binary_frame *frame) {
    struct unit *unit;
    if (!find_unit(binary, address, &unit)) return false;
    if (!unit) return true;
    if (!find_line(binary, unit, address, &frame->file, &frame->line)) return false;
    for (struct instance *instance = inline_tree_instance_at(&unit->inlines, address);
         instance && instance->parent != NO_INSTANCE;
         instance = inline_tree_parent(&unit->inlines, instance)) {
        const struct source_function *function = inlined_function(binary, instance);
        if (!function) return false;
        // A build with line tables only declares no function, so the file of its code has to tell.
        bool is_runtime = function->is_runtime || (!function->is_declared && is_runtime_source(frame->file));
        struct binary_frame inlined = {function->name, frame->file, frame->line,
                                       function->line, true,        is_runtime};
        if (!ARRAY_PUSH(&binary->frames, inlined)) return false;
        if (!debug_info_path(&binary->debug, unit, instance->call_file, &frame->file)) return false;
        frame->line = frame->file ? instance->call_line : 0;
    }
    return true;
}

size_t binary_frames(struct binary *binary, uint64_t address, const struct binary_frame **frames) {
    binary->frames.count = 0;
    struct binary_frame frame = {.is_runtime = binary->info.is_runtime};
    const struct binary_range *range = binary_range_at(binary, address);
    if (range && range->kind != BINARY_RANGE_STUB) {
        const struct function_details *details = details_of(binary, range->function);
        if (!details || !add_inlined_frames(binary, address, &frame)) return 0;
        frame.function = details->name;
        frame.is_runtime = details->is_runtime;
    } else {
        frame.function = offset_name(binary, range ? range->start : address);
    }
    if (!frame.function || !ARRAY_PUSH(&binary->frames, frame)) return 0;
    *frames = binary->frames.items;
    return binary->frames.count;
}
