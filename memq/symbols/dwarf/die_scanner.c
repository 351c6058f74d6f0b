#include "memq/symbols/dwarf/die_scanner.h"

#include <stdlib.h>

// Compilers number a unit's abbreviations from 1 without gaps, and need a few hundred.
enum { MAX_CODE = 1 << 20 };

enum { VARYING_SIZE = -1 };

// Attributes of fixed sizes, and then one whose size varies.
struct die_step {
    uint32_t bytes;
    uint32_t form;
};

static int fixed_size(const struct die_scanner *scanner, unsigned form) {
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const: return 0;
    case DW_FORM_flag:
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_strx1:
    case DW_FORM_addrx1: return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2: return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3: return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4: return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sup8:
    case DW_FORM_ref_sig8: return 8;
    case DW_FORM_data16: return 16;
    case DW_FORM_addr: return scanner->address_size;
    case DW_FORM_ref_addr: return scanner->reference_size;
    case DW_FORM_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt: return scanner->offset_size;
    default: return VARYING_SIZE;
    }
}

// After an unknown form, nothing more can be read.
static void skip_varying(const struct die_scanner *scanner, struct reader *rest, uint64_t form) {
    while (form == DW_FORM_indirect) form = reader_uleb128(rest);
    switch (form) {
    case DW_FORM_string: reader_string(rest); break;
    case DW_FORM_block1: reader_take(rest, reader_byte(rest)); break;
    case DW_FORM_block2: reader_take(rest, reader_unsigned(rest, 2)); break;
    case DW_FORM_block4: reader_take(rest, reader_unsigned(rest, 4)); break;
    case DW_FORM_block:
    case DW_FORM_exprloc: reader_take(rest, reader_uleb128(rest)); break;
    case DW_FORM_sdata:
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index: reader_uleb128(rest); break;
    default: reader_take(rest, fixed_size(scanner, form));
    }
}

static bool learn_shape(struct die_scanner *scanner, struct die_shape *shape) {
    Dwarf_Die *die = &scanner->die;
    *shape = (struct die_shape){.tag = dwarf_tag(die), .first_step = scanner->steps.count};
    if (shape->tag == DW_TAG_invalid) return false;
    shape->abbreviation = die->abbrev;
    shape->has_children = dwarf_haschildren(die) > 0;
    unsigned name, form;
    for (size_t i = 0; dwarf_getabbrevattr(die->abbrev, i, &name, &form, NULL) == 0; i++) {
        shape->has_addresses |= name == DW_AT_low_pc || name == DW_AT_ranges;
        shape->is_declaration |= name == DW_AT_declaration;
        int size = fixed_size(scanner, form);
        if (size != VARYING_SIZE) {
            shape->last_bytes += size;
            continue;
        }
        if (!ARRAY_PUSH(&scanner->steps, (struct die_step){shape->last_bytes, form}))
            return scanner->has_failed = true, false;
        shape->step_count++;
        shape->last_bytes = 0;
    }
    return true;
}

static bool read_entry(struct die_scanner *scanner, const uint8_t *start, uint64_t code) {
    if (code > MAX_CODE) return false;
    if (code >= scanner->shapes.count && !ARRAY_EXTEND(&scanner->shapes, code + 1))
        return scanner->has_failed = true, false;
    struct die_shape *shape = &scanner->shapes.items[code];
    scanner->die.addr = (void *)start;
    scanner->die.abbrev = shape->abbreviation;
    if (!shape->abbreviation && !learn_shape(scanner, shape)) return false;
    for (uint32_t i = shape->first_step; i < shape->first_step + shape->step_count; i++) {
        reader_take(&scanner->rest, scanner->steps.items[i].bytes);
        skip_varying(scanner, &scanner->rest, scanner->steps.items[i].form);
    }
    reader_take(&scanner->rest, shape->last_bytes);
    scanner->shape = shape;
    scanner->depth = scanner->next_depth;
    scanner->next_depth += shape->has_children;
    return !scanner->rest.failed;
}

// A unit begins with its length. Empty if that is more than the section has.
static struct reader rest_of_unit(Dwarf_Die *unit, const uint8_t *first_entry, uint8_t offset_size) {
    const uint8_t *start = (const uint8_t *)unit->addr - dwarf_cuoffset(unit);
    size_t length_size = offset_size == sizeof(uint64_t) ? sizeof(uint32_t) + offset_size : offset_size;
    uint64_t length = 0;
    memcpy(&length, start + length_size - offset_size, offset_size);
    uintptr_t end = (uintptr_t)start + length_size + length;
    Dwarf_Die last;
    bool is_whole = end > (uintptr_t)first_entry &&
                    dwarf_die_addr_die(dwarf_cu_getdwarf(unit->cu), (void *)(end - 1), &last) &&
                    last.cu == unit->cu;
    return reader_of(first_entry, is_whole ? end - (uintptr_t)first_entry : 0);
}

void die_scanner_init(struct die_scanner *scanner, Dwarf_Die *unit) {
    *scanner = (struct die_scanner){0};
    Dwarf_Half version;
    if (dwarf_child(unit, &scanner->die) != 0 ||
        dwarf_cu_info(unit->cu, &version, NULL, NULL, NULL, NULL, &scanner->address_size,
                      &scanner->offset_size) != 0)
        return;
    scanner->reference_size = version == 2 ? scanner->address_size : scanner->offset_size;
    scanner->rest = rest_of_unit(unit, scanner->die.addr, scanner->offset_size);
}

// The code 0 ends a list of siblings.
bool die_scanner_next(struct die_scanner *scanner) {
    int deepest = scanner->skips_children ? scanner->depth : MAX_DIE_DEPTH - 1;
    scanner->skips_children = false;
    while (reader_has_more(&scanner->rest) && scanner->next_depth >= 0) {
        const uint8_t *start = scanner->rest.at;
        uint64_t code = reader_uleb128(&scanner->rest);
        if (!code)
            scanner->next_depth--;
        else if (!read_entry(scanner, start, code))
            break;
        else if (scanner->depth <= deepest)
            return true;
    }
    return false;
}

bool die_scanner_finish(struct die_scanner *scanner) {
    free(scanner->shapes.items);
    free(scanner->steps.items);
    return !scanner->has_failed;
}
