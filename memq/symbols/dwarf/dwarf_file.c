#include "memq/symbols/dwarf/dwarf_file.h"

#include <dwarf.h>

#include "memq/common/array.h"

// `dwz --dwarf-5` refers to the entries of its supplementary file with DW_FORM_ref_sup4, which libdw follows
// into the wrong file. DW_FORM_GNU_ref_alt means the same and works, so the abbreviations are rewritten to
// use it. Its code is one byte longer, which moves the units' tables of abbreviations.
struct form_offsets {
    ARRAY(uint64_t) sorted;  // in .debug_abbrev
};

static bool find_sup_forms(struct reader abbreviations, struct form_offsets *found) {
    for (const uint8_t *start = abbreviations.at; reader_has_more(&abbreviations);) {
        if (!reader_uleb128(&abbreviations)) continue;  // The code 0 ends a table.
        reader_uleb128(&abbreviations);                 // the tag
        reader_byte(&abbreviations);                    // whether it has children
        for (uint64_t name = 1; name;) {
            name = reader_uleb128(&abbreviations);
            uint64_t offset = abbreviations.at - start, form = reader_uleb128(&abbreviations);
            if (form == DW_FORM_implicit_const) reader_leb128(&abbreviations, true);
            if (form == DW_FORM_ref_sup4 && !ARRAY_PUSH(&found->sorted, offset)) return false;
        }
    }
    return true;
}

// dwz handles only 32-bit DWARF.
static void move_tables(struct reader units, const struct form_offsets *forms) {
    while (reader_has_more(&units)) {
        struct reader unit = reader_take(&units, reader_unsigned(&units, sizeof(uint32_t)));
        if (reader_unsigned(&unit, 2) >= 5) reader_take(&unit, 2);  // the unit's type and its address size
        void *field = (void *)unit.at;
        uint32_t table = reader_unsigned(&unit, sizeof table);
        const uint64_t *last = ARRAY_FLOOR(&forms->sorted, table);
        if (last) table += last - forms->sorted.items + 1;
        if (!unit.failed) memcpy(field, &table, sizeof table);
    }
}

static bool replace_forms(struct dwarf_file *dwarf, const struct elf_file *file,
                          const struct form_offsets *forms) {
    static const uint8_t gnu_form[] = {TWO_BYTE_LEB128(DW_FORM_GNU_ref_alt)};
    Elf_Data *data = sections_data(file, "abbrev");
    const uint8_t *old = data->d_buf;
    uint8_t *out = dwarf->abbreviations = malloc(data->d_size + forms->sorted.count);
    if (!out) return false;
    size_t done = 0;
    for (size_t i = 0; i < forms->sorted.count; done = forms->sorted.items[i++] + 1)
        out = mempcpy(mempcpy(out, old + done, forms->sorted.items[i] - done), gnu_form, sizeof gnu_form);
    memcpy(out, old + done, data->d_size - done);
    if (!sections_replace(file, "abbrev", dwarf->abbreviations, data->d_size + forms->sorted.count))
        return false;
    move_tables(sections_reader(file, "info"), forms);
    move_tables(sections_reader(file, "types"), forms);
    return true;
}

static bool rewrite_sup_forms(struct dwarf_file *dwarf, const struct elf_file *file) {
    struct form_offsets forms = {0};
    bool succeeded = find_sup_forms(sections_reader(file, "abbrev"), &forms) &&
                     (!forms.sorted.count || replace_forms(dwarf, file, &forms));
    free(forms.sorted.items);
    return succeeded;
}

// libdw would read past the end of a section whose last string has no end.
static bool has_whole_strings(const struct elf_file *file, const char *name) {
    struct reader strings = sections_reader(file, name);
    return !reader_has_more(&strings) || strings.end[-1] == '\0';
}

const char *dwarf_file_open(struct dwarf_file *dwarf, const struct elf_file *file,
                            struct section_options options) {
    const char *error = sections_load(&dwarf->contents, file, options);
    if (error) return error;
    if (sections_data(file, "sup") && !rewrite_sup_forms(dwarf, file)) return OUT_OF_MEMORY;
    dwarf->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!dwarf->dwarf || !has_whole_strings(file, "str") || !has_whole_strings(file, "line_str"))
        return DAMAGED_DWARF;
    dwarf->line_programs = sections_reader(file, "line");
    dwarf->addresses = sections_reader(file, "addr");
    dwarf->address_lists = sections_reader(file, "aranges");
    dwarf->ranges = sections_reader(file, "ranges");
    return NULL;
}

void dwarf_file_close(struct dwarf_file *dwarf) {
    dwarf_end(dwarf->dwarf);
    section_memory_deinit(&dwarf->contents);
    free(dwarf->abbreviations);
    *dwarf = (struct dwarf_file){0};
}

// The other process would move the tables of rewritten units a second time.
void dwarf_file_share(struct dwarf_file *dwarf) {
    if (!dwarf->abbreviations) section_memory_share(&dwarf->contents);
}
