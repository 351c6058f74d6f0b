// The index of a binary's named types and static variables.
#include <stdarg.h>
#include <stdio.h>

#include "memq/symbols/names/names.h"
#include "memq/symbols/types/data_private.h"

static void destroy_type(void *record) {
    free(((struct data_type *)record)->fields.items);
    free(record);
}

static void destroy_frame(void *record) {
    struct frame_layout *layout = record;
    free(layout->slots.items);
    free(layout->pointers.items);
    free(layout);
}

void data_enable(struct binary *binary) { binary->data.is_enabled = !binary->info.is_runtime; }

bool data_has_types(const struct binary *binary) {
    return binary->data.is_enabled && binary->info.has_debug_info && !binary->debug_problem &&
           (binary->data.has_seen_type || !binary->data.has_index);
}

bool data_has_failed(const struct binary *binary) { return binary->data.has_failed; }

bool data_open(struct binary *binary) {
    struct data *data = &binary->data;
    if (data_has_types(binary)) binary_read_all(binary);
    if (!data_has_types(binary)) return false;
    if (!data->types) data->types = record_pool_create(destroy_type);
    if (!data->frames) data->frames = record_pool_create(destroy_frame);
    return DATA_CHECK(binary, data->types && data->frames);
}

static const char *adopt(struct binary *binary, char *text) {
    const char *interned = string_pool_adopt(binary->strings, text);
    return DATA_CHECK(binary, interned) ? interned : "";
}

const char *data_text(struct binary *binary, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0) text = NULL;
    va_end(arguments);
    return adopt(binary, text);
}

// The number that an operation pushes, which may be in the unit's table of addresses.
static bool operand_of(Dwarf_Attribute *location, const Dwarf_Op *op, uint64_t *value) {
    Dwarf_Attribute entry;
    switch (op->atom) {
    case DW_OP_addr:
    case DW_OP_const4u:
    case DW_OP_const8u: *value = op->number; return true;
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        return dwarf_getlocation_attr(location, op, &entry) == 0 && dwarf_formaddr(&entry, value) == 0;
    case DW_OP_constx:
    case DW_OP_GNU_const_index:
        return dwarf_getlocation_attr(location, op, &entry) == 0 && dwarf_formudata(&entry, value) == 0;
    default: return false;
    }
}

// Sets the kind and the address, if the entry has a fixed place in the module or in its thread-local block.
static bool locate_static(Dwarf_Die *die, struct data_variable *variable) {
    Dwarf_Attribute location;
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_getlocation(dwarf_attr(die, DW_AT_location, &location), &ops, &count) != 0 || !count ||
        !operand_of(&location, ops, &variable->address))
        return false;
    bool is_tls =
        count == 2 && (ops[1].atom == DW_OP_form_tls_address || ops[1].atom == DW_OP_GNU_push_tls_address);
    variable->kind = is_tls ? VARIABLE_TLS : VARIABLE_GLOBAL;
    return is_tls || (count == 1 && variable->address);  // The linker leaves 0 for one that it dropped.
}

static void index_children(struct binary *binary, Dwarf_Die *parent, Dwarf_Die owner, int depth) {
    struct data *data = &binary->data;
    Dwarf_Die die;
    if (depth == MAX_DIE_DEPTH || dwarf_child(parent, &die) != 0) return;
    do {
        int tag = dwarf_tag(&die);
        data->has_seen_type |= tag == DW_TAG_base_type;
        if (tag == DW_TAG_variable && locate_static(&die, &(struct data_variable){0}))
            (void)DATA_CHECK(binary, ARRAY_PUSH(&data->static_entries, (struct static_entry){die, owner}));
        bool is_rust_scalar = tag == DW_TAG_base_type && die_is_in_rust_unit(&die);
        if ((tag_is_class(tag) || tag == DW_TAG_typedef || is_rust_scalar) &&
            !dwarf_hasattr(&die, DW_AT_declaration) && dwarf_diename(&die)) {
            struct named_type named = {string_hash(dwarf_diename(&die)), die};
            (void)DATA_CHECK(binary, ARRAY_PUSH(&data->named_types, named));
        }
        if (tag == DW_TAG_common_block) index_children(binary, &die, (Dwarf_Die){0}, depth + 1);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
            tag == DW_TAG_lexical_block || tag_is_class(tag))
            index_children(binary, &die, tag == DW_TAG_subprogram ? die : owner, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

// Beside its split unit, a .dwo file may have units of types.
static void index_split_types(struct binary *binary, Dwarf *dwarf) {
    Dwarf_Die die;
    uint8_t kind;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, &kind, &die, NULL) == 0;)
        if (kind == DW_UT_type || kind == DW_UT_split_type) index_children(binary, &die, (Dwarf_Die){0}, 0);
}

static void index_units(struct binary *binary, Dwarf *dwarf) {
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, NULL, NULL) == 0;) {
        struct unit *unit = debug_info_unit(&binary->debug, cu);
        if (!DATA_CHECK(binary, unit)) return;
        index_children(binary, &unit->die, (Dwarf_Die){0}, 0);
        if (unit->key != cu) index_split_types(binary, dwarf_cu_getdwarf(unit->key));
    }
}

void data_index(struct binary *binary) {
    if (binary->data.has_index) return;
    binary->data.has_index = true;
    index_units(binary, binary->debug.own.dwarf);
    index_units(binary, binary->debug.supplement.dwarf);
    ARRAY_SORT(&binary->data.named_types, compare_addresses);
}

bool data_describe(struct binary *binary, Dwarf_Die *die, const char *function,
                   struct data_variable *variable) {
    Dwarf_Die type = *die;
    const char *name = die_string(die, DW_AT_name);
    if (!name || !die_to_type(&type) || !(variable->size = type_size(binary, type))) return false;
    variable->name = data_text(binary, "%s", name);
    variable->function = function;
    variable->type = type_name(binary, &type);
    variable->type_die = type;
    variable->element = type_element(binary, type);
    return DATA_CHECK(binary, debug_info_declaration(&binary->debug, die, &variable->file, &variable->line));
}

static const char *symbol_name(struct binary *binary, const struct symbol *symbol) {
    return adopt(binary, variable_name(symbol->name, symbol->length, symbol->visibility == SYMBOL_LOCAL));
}

static void add_described(struct binary *binary, struct static_entry *entry) {
    bool has_owner = entry->owner.addr && die_string(&entry->owner, DW_AT_name);
    const char *function = has_owner ? binary_source_name(binary, entry->owner) : NULL;
    struct data_variable variable = {0};
    if (!locate_static(&entry->die, &variable) || !data_describe(binary, &entry->die, function, &variable))
        return;
    // In split DWARF, GCC gives a thread-local's address in the file in place of its offset.
    if (variable.kind == VARIABLE_TLS && variable.address >= binary->info.tls_size)
        variable.address -= binary->tls_address;
    (void)DATA_CHECK(binary, ARRAY_PUSH(&binary->data.statics, variable));
}

static void add_symbols(struct binary *binary, const struct symbol *symbols, size_t count,
                        enum variable_kind kind) {
    for (const struct symbol *symbol = symbols; count--; symbol++) {
        struct data_variable variable = {.address = symbol->address,
                                         .size = symbol->size,
                                         .kind = kind,
                                         .name = symbol_name(binary, symbol)};
        (void)DATA_CHECK(binary, ARRAY_PUSH(&binary->data.statics, variable));
    }
}

// At one address, a variable from DWARF comes before one from a symbol.
static int compare_statics(const void *a, const void *b) {
    const struct data_variable *left = a, *right = b;
    int order = compare_numbers(left->kind, right->kind);
    if (!order) order = compare_addresses(a, b);
    if (!order) order = compare_numbers(!left->type, !right->type);
    return order ? order : strcmp(left->name, right->name);
}

// A symbol has a variable's namespaces or module, and the size of an initialised flexible array.
static void merge(struct data_variable *variable, const struct data_variable *alias) {
    const char *own_name = strrchr(alias->name, ':');
    if (!variable->function && own_name && !strcmp(own_name + 1, variable->name))
        variable->name = alias->name;
    if (alias->size > variable->size) variable->size = alias->size;
}

static void drop_overlaps(struct data *data) {
    ARRAY_SORT(&data->statics, compare_statics);
    struct data_variable *variables = data->statics.items;
    size_t kept = 0;
    uint64_t own_size = 0;  // of the last one kept, before a symbol enlarged it
    for (size_t i = 0; i < data->statics.count; i++) {
        struct data_variable *last = kept ? &variables[kept - 1] : NULL, *next = &variables[i];
        // The symbol of a common block of Fortran spans several variables.
        if (last && last->kind == next->kind && next->type && next->address - last->address >= own_size &&
            next->address - last->address < last->size)
            last->size = own_size;
        if (!last || last->kind != next->kind || next->address - last->address >= last->size) {
            own_size = next->size;
            variables[kept++] = *next;
        } else if (last->address == next->address) {
            merge(last, next);
        }
    }
    data->statics.count = kept;
}

size_t data_statics(struct binary *binary, const struct data_variable **variables) {
    struct data *data = &binary->data;
    if (!data->has_statics) {
        data->has_statics = true;
        if (data_open(binary)) data_index(binary);
        for (size_t i = 0; i < data->static_entries.count; i++)
            add_described(binary, &data->static_entries.items[i]);
        struct symbol_table *symbols = &binary->symbols;
        symbol_table_sort_data(symbols);
        add_symbols(binary, symbols->data.items, symbols->data.count, VARIABLE_GLOBAL);
        add_symbols(binary, symbols->tls.items, symbols->tls.count, VARIABLE_TLS);
        drop_overlaps(data);
    }
    *variables = data->statics.items;
    return data->statics.count;
}
