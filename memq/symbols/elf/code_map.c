#include "memq/symbols/elf/code_map.h"

#include <stdlib.h>
#include <string.h>

#include "memq/symbols/base/pools.h"
#include "memq/symbols/elf/cold_parts.h"
#include "memq/symbols/elf/eh_frame.h"

enum { FUNCTION_ALIGNMENT = 16, MAX_PADDING = 256 };

// An executable section.
struct region {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    bool is_stubs;
};

// Where a symbol or an unwind entry, or several at one address, say that code starts.
struct landmark {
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
    ARRAY(struct region) regions;
    size_t next_symbol;
    size_t next_unwind;
};

static bool is_stub_section(const char *name) {
    return strcmp(name, ".plt") == 0 || starts_with(name, ".plt.") || strcmp(name, ".iplt") == 0;
}

static bool find_regions(struct builder *builder, const struct binary_segment *segments,
                         size_t segment_count) {
    for (struct elf_section section = {0}; elf_file_next_section(builder->file, &section);) {
        const GElf_Shdr *header = &section.header;
        struct region region = {header->sh_addr, header->sh_addr + header->sh_size, header->sh_offset,
                                is_stub_section(section.name)};
        bool is_code = (header->sh_flags & SHF_ALLOC) && (header->sh_flags & SHF_EXECINSTR);
        if (is_code && !ARRAY_PUSH(&builder->regions, region)) return false;
    }
    bool has_sections = builder->regions.count > 0;
    for (const struct binary_segment *at = segments; !has_sections && at < segments + segment_count; at++) {
        struct region region = {at->address, at->address + at->file_size, at->file_offset, false};
        if ((at->flags & PF_X) && !ARRAY_PUSH(&builder->regions, region)) return false;
    }
    ARRAY_SORT(&builder->regions, compare_addresses);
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

// Takes the next landmark, if it starts before `end`.
static bool take_landmark(struct builder *builder, uint64_t end, struct landmark *mark) {
    uint64_t by_symbol = next_symbol_start(builder), by_unwind = next_unwind_start(builder);
    *mark = (struct landmark){.start = by_symbol < by_unwind ? by_symbol : by_unwind};
    if (mark->start >= end) return false;
    while (next_unwind_start(builder) == mark->start) {
        const struct unwind_range *range = &builder->unwind.sorted.items[builder->next_unwind++];
        mark->size = range->size;
        mark->is_part = range->starts_in_frame;
    }
    while (next_symbol_start(builder) == mark->start) {
        const struct symbol *symbol = &builder->symbols->code.items[builder->next_symbol++];
        if (symbol->size > mark->size) mark->size = symbol->size;
        // A cold part can be empty, and then shares its address with whatever follows.
        if (!mark->symbol || (mark->symbol->size == 0 && symbol_is_cold_part(mark->symbol)))
            mark->symbol = symbol;
    }
    if (mark->symbol) mark->is_part = symbol_is_cold_part(mark->symbol);
    return true;
}

// The range runs to the end of its region, until the next one cuts it short.
static bool start_range(struct code_map *map, const struct region *region, const struct landmark *mark) {
    if (mark->start > region->start) map->ranges.items[map->ranges.count - 1].end = mark->start;
    struct binary_range range = {mark->start, region->end, map->functions.count,
                                 mark->is_part ? BINARY_RANGE_PART : BINARY_RANGE_MAIN};
    return ARRAY_PUSH(&map->ranges, range) &&
           ARRAY_PUSH(&map->functions, (struct code_function){mark->start, mark->symbol});
}

// Where code starts in a gap between functions, or `end` if there is only padding.
static uint64_t skip_padding(const struct builder *builder, const struct region *region, uint64_t start,
                             uint64_t end) {
    // What amd64's nop and int3 instructions are made of.
    static const uint8_t filler[] = {0x00, 0x0f, 0x1f, 0x2e, 0x40, 0x44, 0x66, 0x80, 0x84, 0x90, 0xcc};
    if (end - start < FUNCTION_ALIGNMENT) return end;
    uint8_t bytes[MAX_PADDING];
    size_t size = end - start < sizeof bytes ? end - start : sizeof bytes;
    if (!elf_file_read(builder->file, region->file_offset + (start - region->start), bytes, size))
        return start;
    uint64_t code = start;
    while (code < start + size && memchr(filler, bytes[code - start], sizeof filler)) code++;
    if (code == end) return end;
    code -= code % FUNCTION_ALIGNMENT;  // its first bytes may have looked like filler
    return code > start ? code : start;
}

static bool fill_gap(struct builder *builder, const struct region *region, uint64_t start, uint64_t end) {
    if (start >= end) return true;
    if (start > region->start) start = skip_padding(builder, region, start, end);
    return start == end || start_range(builder->map, region, &(struct landmark){.start = start});
}

static bool divide_region(struct builder *builder, const struct region *region) {
    uint64_t claimed = region->start;  // the end of the code whose extent is known
    bool is_open_ended = false;        // the last landmark had no size, so it reaches to the next
    for (struct landmark mark; take_landmark(builder, region->end, &mark);) {
        if (mark.start < region->start) continue;
        bool is_function = mark.symbol && mark.symbol->reach != SYMBOL_LABEL;
        if (mark.start < claimed && !is_function) continue;
        if (!is_open_ended && !fill_gap(builder, region, claimed, mark.start)) return false;
        if (!start_range(builder->map, region, &mark)) return false;
        is_open_ended = mark.size == 0;
        uint64_t end = mark.size < region->end - mark.start ? mark.start + mark.size : region->end;
        if (end > claimed) claimed = end;
    }
    return is_open_ended || fill_gap(builder, region, claimed, region->end);
}

static bool divide_regions(struct builder *builder) {
    uint64_t end = 0;
    for (size_t i = 0; i < builder->regions.count; i++) {
        const struct region *region = &builder->regions.items[i];
        if (region->start < end || region->end <= region->start) continue;
        end = region->end;
        struct binary_range stubs = {region->start, region->end, BINARY_NO_FUNCTION, BINARY_RANGE_STUB};
        if (!(region->is_stubs ? ARRAY_PUSH(&builder->map->ranges, stubs) : divide_region(builder, region)))
            return false;
    }
    return true;
}

// Until now, each range has had a function of its own.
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
    bool ok = find_regions(&builder, segments, segment_count) && eh_frame_read(file, &builder.unwind) &&
              divide_regions(&builder) && join_cold_parts(map, symbols);
    free(builder.regions.items);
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
