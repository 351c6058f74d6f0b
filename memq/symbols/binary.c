// Opening a binary, and what is known of it without DWARF.
#include "memq/symbols/binary_private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/symbols/elf/debug_file.h"
#include "memq/symbols/names/names.h"
#include "memq/symbols/names/runtime.h"

static const char *read_segments(struct binary *binary) {
    const struct elf_file *file = &binary->file;
    if (file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN)
        return "not a program or a shared library";
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
        if (header.p_type == PT_INTERP) binary->info.has_interpreter = true;
        if (header.p_type == PT_TLS) {
            binary->info.tls_size = header.p_memsz;
            binary->tls_address = header.p_vaddr;
        }
        if (header.p_type != PT_LOAD) continue;
        struct binary_segment segment = {header.p_vaddr, header.p_offset, header.p_filesz, header.p_memsz,
                                         header.p_flags};
        if (!ARRAY_PUSH(&binary->segments, segment)) return OUT_OF_MEMORY;
    }
    binary->info.segments = binary->segments.items;
    binary->info.segment_count = binary->segments.count;
    return binary->segments.count ? NULL : "an ELF file with nothing to load";
}

static void classify(struct binary *binary) {
    const struct elf_file *file = &binary->file;
    struct binary_info *info = &binary->info;
    const char *soname = NULL;
    bool is_program = file->header.e_type == ET_EXEC;
    struct elf_section section;
    Elf_Data *entries =
        elf_file_find_section(file, ".dynamic", &section) ? elf_getdata(section.scn, NULL) : NULL;
    GElf_Dyn entry;
    for (int i = 0; entries && gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == DT_SONAME)
            soname = elf_strptr(file->elf, section.header.sh_link, entry.d_un.d_val);
        if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE)) is_program = true;
    }
    const char *name = soname ? soname : basename(info->path);
    info->is_static = is_program && !info->has_interpreter;
    info->is_runtime = is_runtime_library(name, info->path);
    info->is_vgpreload = is_vgpreload(name);
}

static bool identify(struct binary *binary, const char *path) {
    binary->strings = string_pool_create();
    if (!binary->strings) return false;
    binary->info.path = string_pool_adopt(binary->strings, strdup(path));
    if (!binary->info.path) return false;
    if (!reader_has_more(&binary->file.build_id)) return true;
    binary->info.build_id = string_pool_adopt(binary->strings, build_id_text(binary->file.build_id));
    return binary->info.build_id != NULL;
}

static bool map_code(struct binary *binary) {
    struct binary_info *info = &binary->info;
    if (!symbol_table_init(&binary->symbols, &binary->file, &binary->debug_file) ||
        !code_map_init(&binary->code, &binary->file, &binary->symbols, info->segments, info->segment_count))
        return false;
    info->defines_malloc = symbol_table_exports_function(&binary->symbols, "malloc");
    info->ranges = binary->code.ranges.items;
    info->range_count = binary->code.ranges.count;
    info->function_count = binary->code.functions.count;
    binary->details = calloc(info->function_count + 1, sizeof *binary->details);
    return binary->details != NULL;
}

static struct elf_file *file_with_dwarf(struct binary *binary) {
    return binary->debug_file.elf ? &binary->debug_file : &binary->file;
}

static const char *load(struct binary *binary, int fd, const char *path) {
    binary->fd = fd;
    int own_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (own_fd < 0) return "its file descriptor cannot be duplicated";
    const char *error = elf_file_open(&binary->file, own_fd, path);
    if (!error) error = read_segments(binary);
    if (error) return error;
    if (!identify(binary, path)) return OUT_OF_MEMORY;
    classify(binary);
    if (!elf_file_has_dwarf(&binary->file))
        debug_file_open(binary->search, &binary->file, &binary->debug_file);
    binary->info.has_debug_info = elf_file_has_dwarf(file_with_dwarf(binary));
    if (!map_code(binary)) return OUT_OF_MEMORY;
    if (!elf_file_is_unchanged(&binary->file) || !elf_file_is_unchanged(file_with_dwarf(binary)))
        return "it was overwritten while it was read";

    // Only a file with DWARF yet to be read keeps its descriptor.
    if (binary->debug_file.elf) elf_file_release(&binary->file);
    if (!binary->info.has_debug_info) elf_file_release(file_with_dwarf(binary));
    return NULL;
}

struct binary *binary_open(int fd, const char *path, struct debug_search *search, const char **error) {
    struct binary *binary = calloc(1, sizeof *binary);
    if (binary) binary->search = search;
    *error = binary ? load(binary, fd, path) : OUT_OF_MEMORY;
    if (!*error) return binary;
    binary_close(binary);
    return NULL;
}

static void data_deinit(struct data *data) {
    free(data->named_types.items);
    free(data->static_entries.items);
    free(data->statics.items);
    pool_destroy(data->types);
    pool_destroy(data->frames);
    pool_destroy(data->values);
    dwarf_cfi_end(data->cfi);
}

void binary_close(struct binary *binary) {
    if (!binary) return;
    data_deinit(&binary->data);
    free(binary->frames.items);
    debug_info_close(&binary->debug);
    free(binary->details);
    free(binary->imports.items);
    for (size_t i = 0; i < binary->call_ranks.count; i++) free(binary->call_ranks.items[i].later.items);
    free(binary->call_ranks.items);
    code_map_deinit(&binary->code);
    symbol_table_deinit(&binary->symbols);
    free(binary->segments.items);
    elf_file_close(&binary->debug_file);
    elf_file_close(&binary->file);
    pool_destroy(binary->strings);
    free(binary);
}

const struct binary_info *binary_info(const struct binary *binary) { return &binary->info; }

size_t binary_read(const struct binary *binary, uint64_t address, void *buffer, size_t size) {
    const struct binary_info *info = &binary->info;
    for (const struct binary_segment *segment = info->segments;
         segment < info->segments + info->segment_count; segment++) {
        uint64_t offset = address - segment->address;
        if (offset >= segment->file_size) continue;
        ssize_t count = TEMP_FAILURE_RETRY(pread(binary->fd, buffer, size, segment->file_offset + offset));
        return count > 0 ? count : 0;
    }
    return 0;
}

void binary_read_all(struct binary *binary) {
    if (binary->has_read_dwarf || !binary->info.has_debug_info) return;
    binary->has_read_dwarf = true;
    binary->debug = (struct debug_info){.code = &binary->code, .strings = binary->strings};
    binary->debug_problem = debug_info_open(&binary->debug, file_with_dwarf(binary), binary->file.path,
                                            binary->search, binary->data.is_enabled || binary->has_locals);
    elf_file_release(file_with_dwarf(binary));
}

void binary_share_dwarf(struct binary *binary) {
    dwarf_file_share(&binary->debug.own);
    dwarf_file_share(&binary->debug.supplement);
}

const char *binary_debug_problem(const struct binary *binary) { return binary->debug_problem; }

const char *binary_missing_split_dwarf(const struct binary *binary) { return binary->debug.split.missing; }

const struct binary_range *binary_range_at(const struct binary *binary, uint64_t address) {
    return code_map_range_at(&binary->code, address);
}

bool binary_global_at(struct binary *binary, uint64_t address, struct binary_global *out) {
    const struct symbol *symbol = symbol_table_data_at(&binary->symbols, address);
    if (!symbol) return false;
    char *name = variable_name(symbol->name, symbol->length, symbol->visibility == SYMBOL_LOCAL);
    *out = (struct binary_global){string_pool_adopt(binary->strings, name), symbol->address, symbol->size};
    return out->name != NULL;
}

size_t binary_global_count(struct binary *binary) {
    symbol_table_sort_data(&binary->symbols);
    return binary->symbols.data.count;
}

void binary_global_bounds(const struct binary *binary, size_t index, uint64_t *start, uint64_t *end) {
    *start = binary->symbols.data.items[index].address;
    *end = *start + binary->symbols.data.items[index].size;
}

bool binary_function_symbol(const struct binary *binary, size_t index, struct function_symbol *symbol) {
    if (index >= binary->symbols.code.count) return false;
    const struct symbol *found = &binary->symbols.code.items[index];
    *symbol = (struct function_symbol){found->address, found->name, found->length,
                                       found->visibility >= SYMBOL_LOCAL};
    return true;
}

static const struct symbol *find_named(const struct symbol *symbols, size_t count, const char *name) {
    size_t length = strlen(name);
    for (size_t i = 0; i < count; i++)
        if (symbols[i].length == length && symbol_is_named(&symbols[i], name)) return &symbols[i];
    return NULL;
}

uint64_t binary_find_symbol(const struct binary *binary, const char *name, uint64_t *size) {
    const struct symbol_table *table = &binary->symbols;
    const struct symbol *symbol = find_named(table->code.items, table->code.count, name);
    if (!symbol) symbol = find_named(table->data.items, table->data.count, name);
    *size = symbol ? symbol->size : 0;
    return symbol ? symbol->address : 0;
}

bool binary_has_text(const struct binary *binary, const char *text) {
    char buffer[1 << 16];
    size_t length = strlen(text);
    for (size_t i = 0; i < binary->info.segment_count; i++) {
        const struct binary_segment *segment = &binary->info.segments[i];
        for (uint64_t done = 0; !(segment->flags & PF_W) && done < segment->file_size;
             done += sizeof buffer - length)
            if (memmem(buffer, binary_read(binary, segment->address + done, buffer, sizeof buffer), text,
                       length))
                return true;
    }
    return false;
}
