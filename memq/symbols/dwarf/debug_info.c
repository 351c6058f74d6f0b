#include "memq/symbols/dwarf/debug_info.h"

#include <stdlib.h>

#include "memq/symbols/elf/debug_file.h"
#include "memq/symbols/names/paths.h"

// Damaged references can make scopes enclose each other.
enum { MAX_QUALIFIERS = 64 };

static void destroy_unit(void *record) {
    struct unit *unit = record;
    free(unit->paths);
    line_table_deinit(&unit->lines);
    inline_tree_deinit(&unit->inlines);
    scopes_deinit(&unit->scopes);
    free(unit);
}

static struct unit *unit_of(struct debug_info *info, Dwarf_CU *cu) {
    struct unit *unit = record_pool_get(info->units, cu, sizeof *unit);
    if (unit && !unit->die.addr && dwarf_cu_die(cu, &unit->die, NULL, NULL, NULL, NULL, NULL, NULL))
        unit->skeleton = unit->die;
    return unit;
}

static int compare_unit_ranges(const void *a, const void *b) {
    const struct unit_range *left = a, *right = b;
    int order = compare_addresses(a, b);
    return order ? order : compare_numbers(left->order, right->order);
}

// Several units can claim an inline function. The linker kept the code of the first.
static void drop_overlaps(struct debug_info *info) {
    ARRAY_SORT(&info->ranges, compare_unit_ranges);
    size_t kept = 0;
    uint64_t end = 0;
    for (size_t i = 0; i < info->ranges.count; i++) {
        struct unit_range range = info->ranges.items[i];
        if (range.start < end) range.start = end;
        if (range.start >= range.end) continue;
        end = range.end;
        info->ranges.items[kept++] = range;
    }
    info->ranges.count = kept;
}

static bool add_range(struct debug_info *info, struct unit_range range) {
    return !code_map_range_at(info->code, range.start) || ARRAY_PUSH(&info->ranges, range);
}

// Takes the next list of .debug_aranges if it is this unit's, and of the usual form.
static bool take_address_list(struct reader *lists, Dwarf_Die *unit, struct reader *list) {
    enum { VERSION = 2, PADDING = 4 };
    struct reader rest = *lists;
    *list = reader_take(&rest, reader_unsigned(&rest, sizeof(uint32_t)));
    bool is_its = reader_unsigned(list, 2) == VERSION &&
                  reader_unsigned(list, sizeof(uint32_t)) == dwarf_dieoffset(unit) - dwarf_cuoffset(unit) &&
                  reader_byte(list) == sizeof(uint64_t) && reader_byte(list) == 0 &&
                  !reader_take(list, PADDING).failed;
    if (is_its) *lists = rest;
    return is_its;
}

// To ask a unit itself, libdw must parse its abbreviations, which for libc takes a fifth of the time to open
// its debug info. But Clang writes no .debug_aranges.
static bool add_unit_ranges(struct debug_info *info, struct reader *lists, Dwarf_Die *unit,
                            struct unit_range range) {
    struct reader list;
    bool ok = true;
    if (take_address_list(lists, unit, &list)) {
        while (ok && reader_has_more(&list)) {
            range.start = reader_unsigned(&list, sizeof range.start);
            range.end = range.start + reader_unsigned(&list, sizeof range.end);
            ok = add_range(info, range);
        }
        return ok;
    }
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; ok && (at = dwarf_ranges(unit, at, &base, &range.start, &range.end)) > 0;)
        ok = add_range(info, range);
    return ok;
}

static const char *find_unit_ranges(struct debug_info *info) {
    struct reader lists = info->own.address_lists;
    struct unit_range range = {0};
    Dwarf_Die die;
    int status;
    while ((status = dwarf_get_units(info->own.dwarf, range.cu, &range.cu, NULL, NULL, &die, NULL)) == 0) {
        range.order++;
        if (die.addr && !add_unit_ranges(info, &lists, &die, range)) return OUT_OF_MEMORY;
    }
    drop_overlaps(info);
    return status < 0 && info->ranges.count == 0 ? DAMAGED_DWARF : NULL;
}

static const char *open_supplement(struct debug_info *info, const struct elf_file *file,
                                   struct section_options options) {
    if (!debug_file_open_supplement(info->split.search, file, &info->supplement_file))
        return "the supplementary file that dwz made for it was not found";
    const char *error = dwarf_file_open(&info->supplement, &info->supplement_file, options);
    elf_file_release(&info->supplement_file);
    if (!error) dwarf_setalt(info->own.dwarf, info->supplement.dwarf);
    return error;
}

static const char *read_units(struct debug_info *info, const struct elf_file *file, bool with_locations) {
    struct section_options options = {with_locations, info->split.search->sharing_pid};
    const char *error = dwarf_file_open(&info->own, file, options);
    if (!error && debug_file_has_supplement(file)) error = open_supplement(info, file, options);
    return error ? error : find_unit_ranges(info);
}

const char *debug_info_open(struct debug_info *info, const struct elf_file *file, const char *binary_path,
                            struct debug_search *search, bool with_locations) {
    info->split = (struct split_dwarf){.search = search, .binary_path = binary_path, .skeletons = &info->own};
    info->units = record_pool_create(destroy_unit);
    info->functions = record_pool_create(free);
    const char *error =
        info->units && info->functions ? read_units(info, file, with_locations) : OUT_OF_MEMORY;
    if (error) debug_info_close(info);
    return error;
}

void debug_info_close(struct debug_info *info) {
    free(info->ranges.items);
    pool_destroy(info->functions);
    pool_destroy(info->units);
    split_dwarf_close(&info->split);
    dwarf_file_close(&info->own);
    dwarf_file_close(&info->supplement);
    elf_file_close(&info->supplement_file);
    *info = (struct debug_info){0};
}

struct unit *debug_info_unit(struct debug_info *info, Dwarf_CU *cu) {
    struct unit *unit = unit_of(info, cu);
    if (!unit || !split_dwarf_name(&unit->die)) return unit;
    if (unit->split) return unit->split;
    Dwarf_Die die;
    unit->split = split_dwarf_find(&info->split, &unit->die, &die) ? unit_of(info, die.cu) : unit;
    if (unit->split) unit->split->skeleton = unit->die;
    return unit->split;
}

struct source_function *debug_info_function(struct debug_info *info, struct instance *instance) {
    if (instance->function) return instance->function;
    Dwarf_Die declaration = die_declaration(instance->die);
    instance->function = record_pool_get(info->functions, declaration.addr, sizeof *instance->function);
    if (instance->function) instance->function->declaration = declaration;
    return instance->function;
}

static bool note_machine_functions(struct debug_info *info, struct unit *unit) {
    for (size_t i = 0; i < unit->inlines.instances.count; i++) {
        struct instance *instance = &unit->inlines.instances.items[i];
        if (instance->machine_function == BINARY_NO_FUNCTION) continue;
        if (!info->code->functions.items[instance->machine_function].symbol) continue;
        struct source_function *function = debug_info_function(info, instance);
        if (!function) return false;
        function->has_machine_function = true;
        function->machine_function = instance->machine_function;
    }
    return true;
}

static bool index_lines(struct debug_info *info, struct unit *unit) {
    if (!dwarf_hasattr(&unit->skeleton, DW_AT_stmt_list)) return true;
    struct reader program = info->own.line_programs;
    reader_take(&program, die_number(&unit->skeleton, DW_AT_stmt_list));
    return line_table_init(&unit->lines, program, info->code);
}

static bool index_code(struct debug_info *info, struct unit *unit) {
    if (unit->has_code_index) return true;
    unit->has_code_index = index_lines(info, unit) &&
                           inline_tree_init(&unit->inlines, &unit->die, info->code) &&
                           note_machine_functions(info, unit);
    if (unit->has_code_index) return true;
    line_table_deinit(&unit->lines);
    inline_tree_deinit(&unit->inlines);
    return false;
}

bool debug_info_unit_at(struct debug_info *info, uint64_t address, struct unit **unit) {
    *unit = NULL;
    struct unit_range *range = ARRAY_FLOOR(&info->ranges, address);
    if (!range || address >= range->end) return true;
    if (!range->unit) range->unit = debug_info_unit(info, range->cu);
    *unit = range->unit;
    return *unit && index_code(info, *unit);
}

// libdw takes a skeleton of DWARF 4 that has children for a split unit, and would read the first unit's
// files.
static int read_files(struct debug_info *info, struct unit *unit) {
    uint8_t kind = 0;
    dwarf_cu_info(unit->skeleton.cu, NULL, &kind, NULL, NULL, NULL, NULL, NULL);
    if (kind != DW_UT_split_compile || dwarf_cu_getdwarf(unit->skeleton.cu) != info->own.dwarf)
        return dwarf_getsrcfiles(&unit->skeleton, &unit->files, &unit->file_count);
    return dwarf_next_lines(info->own.dwarf, die_number(&unit->skeleton, DW_AT_stmt_list), &(Dwarf_Off){0},
                            &(Dwarf_CU *){NULL}, &unit->files, &unit->file_count, NULL, NULL);
}

static bool index_files(struct debug_info *info, struct unit *unit) {
    if (unit->has_files) return true;
    if (read_files(info, unit) != 0) unit->file_count = 0;
    unit->paths = calloc(unit->file_count + 1, sizeof *unit->paths);
    unit->has_files = unit->paths != NULL;
    return unit->has_files;
}

bool debug_info_path(struct debug_info *info, struct unit *unit, uint64_t file, const char **path) {
    *path = NULL;
    if (!index_files(info, unit)) return false;
    if (file >= unit->file_count) return true;
    if (!unit->paths[file]) {
        const char *name = dwarf_filesrc(unit->files, file, NULL, NULL);
        // Before DWARF 5, file 0 means none, and libdw calls it ???. GCC has <built-in> and <artificial>.
        if (!name || strcmp(name, "???") == 0 || basename(name)[0] == '<') return true;
        unit->paths[file] =
            string_pool_adopt(info->strings, source_path(die_string(&unit->skeleton, DW_AT_comp_dir), name));
    }
    *path = unit->paths[file];
    return *path != NULL;
}

// Not dwarf_decl_file, which in elfutils 0.188 refuses the file 0 of DWARF 5.
bool debug_info_declaration(struct debug_info *info, Dwarf_Die *function, const char **path, uint32_t *line) {
    *path = NULL;
    *line = 0;
    Dwarf_Attribute attribute;
    Dwarf_Word file;
    if (dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &attribute), &file) != 0) return true;
    struct unit *unit = unit_of(info, attribute.cu);
    if (!unit || !debug_info_path(info, unit, file, path)) return false;
    int number;
    if (*path && dwarf_decl_line(function, &number) == 0) *line = number;
    return true;
}

static const struct scopes *scopes_of(struct debug_info *info, Dwarf_Die *die) {
    struct unit *unit = unit_of(info, die->cu);
    if (!unit) return NULL;
    if (!unit->has_scopes) unit->has_scopes = scopes_init(&unit->scopes, &unit->die);
    if (unit->has_scopes) return &unit->scopes;
    scopes_deinit(&unit->scopes);
    return NULL;
}

// What has no name is spelled much as the demangler would.
static const char *unqualified_name(Dwarf_Die *die, const char *member) {
    const char *name = die_string(die, DW_AT_name);
    if (name) return name;
    if (dwarf_tag(die) == DW_TAG_namespace) return "(anonymous namespace)";
    return starts_with(member, "operator()") ? "{lambda}" : "{unnamed}";
}

const char *debug_info_qualified_name(struct debug_info *info, Dwarf_Die *declaration) {
    Dwarf_Die die = *declaration;
    const char *name = string_pool_format(info->strings, "%s", unqualified_name(&die, ""));
    if (die_is_in_c_unit(&die)) return name;
    for (int i = 0; name && i < MAX_QUALIFIERS; i++) {
        const struct scopes *scopes = scopes_of(info, &die);
        if (!scopes) return NULL;
        if (!scopes_parent(scopes, &die, &die)) break;
        die = die_declaration(die);
        // GCC names the body of an OpenMP region after its function's symbol.
        const char *region = i == 0 ? strstr(name, "._omp_fn.") : NULL;
        name = string_pool_format(info->strings, "%s%s%s", unqualified_name(&die, name),
                                  region ? "" : "::", region ? region : name);
    }
    return name;
}
