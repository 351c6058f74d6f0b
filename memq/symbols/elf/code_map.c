#include "memq/symbols/elf/code_map.h"

#include <stdlib.h>
#include <string.h>

#include "memq/arch/linkage.h"
#include "memq/symbols/base/pools.h"
#include "memq/symbols/elf/cold_parts.h"
#include "memq/symbols/elf/eh_frame.h"

enum { MAX_PADDING = 256 };

struct code_section {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    bool is_stubs;
};

// Where a symbol or an unwind entry, or several at one address, say that code starts.
struct boundary {
    uint64_t start;
    uint64_t size;  // 0 when unknown
    const struct symbol *symbol;
    bool is_part;
};

struct builder {
    struct code_map *map;
    const struct elf_file *file;
    const struct symbol_table *symbols;
    struct unwind_ranges unwind;
    ARRAY(struct code_section) sections;
    size_t next_symbol;
    size_t next_unwind;
};

static bool is_stub_section(const char *name) {
    return strcmp(name, ".plt") == 0 || starts_with(name, ".plt.") || strcmp(name, ".iplt") == 0;
}

static bool find_sections(struct builder *builder, const struct binary_segment *segments,
                          size_t segment_count) {
    for (struct elf_section at = {0}; elf_file_next_section(builder->file, &at);) {
        const GElf_Shdr *header = &at.header;
        struct code_section section = {header->sh_addr, header->sh_addr + header->sh_size, header->sh_offset,
                                       is_stub_section(at.name)};
        bool is_code = (header->sh_flags & SHF_ALLOC) && (header->sh_flags & SHF_EXECINSTR);
        if (is_code && !ARRAY_PUSH(&builder->sections, section)) return false;
    }
    bool has_sections = builder->sections.count > 0;
    for (const struct binary_segment *at = segments; !has_sections && at < segments + segment_count; at++) {
        struct code_section section = {at->address, at->address + at->file_size, at->file_offset, false};
        if ((at->flags & PF_X) && !ARRAY_PUSH(&builder->sections, section)) return false;
    }
    ARRAY_SORT(&builder->sections, compare_addresses);
    return true;
}

static uint64_t next_symbol_start(const struct builder *builder) {
    const struct symbol_table *symbols = builder->symbols;
    return builder->next_symbol < symbols->code.count ? symbols->code.items[builder->next_symbol].address
                                                      : UINT64_MAX;
}

static uint64_t next_unwind_start(const struct builder *builder) {
    const struct unwind_ranges *unwind = &builder->unwind;
    return builder->next_unwind < unwind->sorted.count ? unwind->sorted.items[builder->next_unwind].start
                                                       : UINT64_MAX;
}

// Takes the next boundary, if it starts before `end`.
static bool take_boundary(struct builder *builder, uint64_t end, struct boundary *boundary) {
    uint64_t by_symbol = next_symbol_start(builder), by_unwind = next_unwind_start(builder);
    *boundary = (struct boundary){.start = by_symbol < by_unwind ? by_symbol : by_unwind};
    if (boundary->start >= end) return false;
    while (next_unwind_start(builder) == boundary->start) {
        const struct unwind_range *range = &builder->unwind.sorted.items[builder->next_unwind++];
        boundary->size = range->size;
        boundary->is_part = range->starts_in_frame;
    }
    while (next_symbol_start(builder) == boundary->start) {
        const struct symbol *symbol = &builder->symbols->code.items[builder->next_symbol++];
        if (symbol->size > boundary->size) boundary->size = symbol->size;
        // A cold part can be empty, and then shares its address with whatever follows.
        if (!boundary->symbol || (boundary->symbol->size == 0 && symbol_is_cold_part(boundary->symbol)))
            boundary->symbol = symbol;
    }
    if (boundary->symbol) boundary->is_part = symbol_is_cold_part(boundary->symbol);
    return true;
}

// The range runs to the end of its section, until the next one cuts it short.
static bool start_range(struct code_map *map, const struct code_section *section,
                        const struct boundary *boundary) {
    if (boundary->start > section->start) map->ranges.items[map->ranges.count - 1].end = boundary->start;
    struct binary_range range = {boundary->start, section->end, map->functions.count,
                                 boundary->is_part ? BINARY_RANGE_PART : BINARY_RANGE_MAIN};
    return ARRAY_PUSH(&map->ranges, range) &&
           ARRAY_PUSH(&map->functions, (struct code_function){boundary->start, boundary->symbol});
}

// Where code starts in a gap between functions, or `end` if there is only padding.
static uint64_t skip_padding(const struct builder *builder, const struct code_section *section,
                             uint64_t start, uint64_t end) {
    if (end - start < linkage.function_alignment) return end;
    uint8_t bytes[MAX_PADDING];
    size_t size = end - start < sizeof bytes ? end - start : sizeof bytes;
    if (!elf_file_read(builder->file, section->file_offset + (start - section->start), bytes, size))
        return start;
    uint64_t code = start + linkage_padding_size(bytes, size);
    if (code == end) return end;
    code -= code % linkage.function_alignment;  // its first bytes may have looked like filler
    return code > start ? code : start;
}

static bool fill_gap(struct builder *builder, const struct code_section *section, uint64_t start,
                     uint64_t end) {
    if (start >= end) return true;
    if (start > section->start) start = skip_padding(builder, section, start, end);
    return start == end || start_range(builder->map, section, &(struct boundary){.start = start});
}

static bool divide_section(struct builder *builder, const struct code_section *section) {
    uint64_t claimed = section->start;  // the end of the code whose extent is known
    bool is_open_ended = false;         // the last boundary had no size, so it reaches to the next
    for (struct boundary boundary; take_boundary(builder, section->end, &boundary);) {
        if (boundary.start < section->start) continue;
        bool is_function = boundary.symbol && boundary.symbol->visibility != SYMBOL_LABEL;
        if (boundary.start < claimed && !is_function) continue;
        if (!is_open_ended && !fill_gap(builder, section, claimed, boundary.start)) return false;
        if (!start_range(builder->map, section, &boundary)) return false;
        is_open_ended = boundary.size == 0;
        uint64_t end =
            boundary.size < section->end - boundary.start ? boundary.start + boundary.size : section->end;
        if (end > claimed) claimed = end;
    }
    return is_open_ended || fill_gap(builder, section, claimed, section->end);
}

static bool divide_sections(struct builder *builder) {
    uint64_t end = 0;
    for (size_t i = 0; i < builder->sections.count; i++) {
        const struct code_section *section = &builder->sections.items[i];
        if (section->start < end || section->end <= section->start) continue;
        end = section->end;
        struct binary_range stubs = {section->start, section->end, BINARY_NO_FUNCTION, BINARY_RANGE_STUB};
        if (!(section->is_stubs ? ARRAY_PUSH(&builder->map->ranges, stubs)
                                : divide_section(builder, section)))
            return false;
    }
    return true;
}

// Before this step, each range has a function of its own.
static void point_parts_at_owners(struct code_map *map, const struct cold_parts *parts) {
    for (size_t i = 0; i < parts->list.count; i++) {
        const struct cold_part *part = &parts->list.items[i];
        struct binary_range *range = ARRAY_FLOOR(&map->ranges, part->symbol->address);
        const struct binary_range *owner = part->owner ? code_map_range_at(map, part->owner->address) : NULL;
        if (range && range->kind == BINARY_RANGE_PART && owner && owner->kind == BINARY_RANGE_MAIN &&
            map->functions.items[range->function].symbol == part->symbol)
            range->function = owner->function;
    }
}

// Drops the functions whose entry now lies in another's range, and numbers the rest anew.
static bool drop_unused_functions(struct code_map *map) {
    uint32_t *numbers = calloc(map->functions.count + 1, sizeof *numbers);
    if (!numbers) return false;
    size_t kept = 0;
    for (size_t i = 0; i < map->ranges.count; i++) {
        const struct binary_range *range = &map->ranges.items[i];
        if (range->kind != BINARY_RANGE_STUB && map->functions.items[range->function].entry == range->start)
            numbers[range->function] = ++kept;
    }
    for (size_t i = 0; i < map->functions.count; i++)
        if (numbers[i]) map->functions.items[numbers[i] - 1] = map->functions.items[i];
    map->functions.count = kept;
    for (size_t i = 0; i < map->ranges.count; i++) {
        struct binary_range *range = &map->ranges.items[i];
        if (range->kind != BINARY_RANGE_STUB) range->function = numbers[range->function] - 1;
    }
    free(numbers);
    return true;
}

static bool join_cold_parts(struct code_map *map, const struct symbol_table *symbols) {
    struct cold_parts parts;
    bool ok = cold_parts_find(symbols, &parts);
    if (ok) point_parts_at_owners(map, &parts);
    free(parts.list.items);
    return ok && drop_unused_functions(map);
}

bool code_map_init(struct code_map *map, const struct elf_file *file, const struct symbol_table *symbols,
                   const struct binary_segment *segments, size_t segment_count) {
    *map = (struct code_map){0};
    struct builder builder = {.map = map, .file = file, .symbols = symbols};
    bool ok = find_sections(&builder, segments, segment_count) && eh_frame_read(file, &builder.unwind) &&
              divide_sections(&builder) && join_cold_parts(map, symbols);
    free(builder.sections.items);
    free(builder.unwind.sorted.items);
    return ok;
}

void code_map_deinit(struct code_map *map) {
    free(map->ranges.items);
    free(map->functions.items);
}

const struct binary_range *code_map_range_at(const struct code_map *map, uint64_t address) {
    const struct binary_range *range = ARRAY_FLOOR(&map->ranges, address);
    return range && address < range->end ? range : NULL;
}
