#include "memq/symbols/elf/eh_frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "memq/symbols/base/reader.h"

enum { FORMAT_MASK = 0x0f, BASE_MASK = 0xf0 };

struct eh_frame {
    const unsigned char *ident;
    Elf_Data *data;
    uint64_t address;
};

// What a common information entry says about the frame description entries that refer to it.
struct cie {
    Dwarf_Off offset;
    bool is_usable;
    bool has_augmentation_data;
    uint8_t address_encoding;
};

static uint64_t read_encoded(struct reader *reader, uint8_t encoding) {
    switch (encoding & FORMAT_MASK) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8: return reader_unsigned(reader, 8);
    case DW_EH_PE_udata4: return reader_unsigned(reader, 4);
    case DW_EH_PE_sdata4: return (int32_t)reader_unsigned(reader, 4);
    case DW_EH_PE_udata2: return reader_unsigned(reader, 2);
    case DW_EH_PE_sdata2: return (int16_t)reader_unsigned(reader, 2);
    case DW_EH_PE_uleb128: return reader_uleb128(reader);
    case DW_EH_PE_sleb128: return reader_leb128(reader, true);
    default: reader->failed = true; return 0;
    }
}

static struct cie read_cie(const struct eh_frame *frame, Dwarf_Off offset) {
    struct cie cie = {.offset = offset, .address_encoding = DW_EH_PE_absptr};
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    if (dwarf_next_cfi(frame->ident, frame->data, true, offset, &next, &entry) != 0 ||
        !dwarf_cfi_cie_p(&entry))
        return cie;
    const char *letters = entry.cie.augmentation;
    cie.has_augmentation_data = letters[0] == 'z';
    cie.is_usable = letters[0] == '\0';
    if (!cie.has_augmentation_data) return cie;

    const uint8_t *data = entry.cie.augmentation_data;
    struct reader reader = {data, data + entry.cie.augmentation_data_size, false};
    for (const char *letter = letters + 1; *letter; letter++) {
        if (*letter == 'S') return cie;  // a signal trampoline's entry starts a byte before its code
        if (*letter == 'R') cie.address_encoding = reader_byte(&reader);
        if (*letter == 'L') reader_byte(&reader);
        if (*letter == 'P') read_encoded(&reader, reader_byte(&reader));
    }
    uint8_t base = cie.address_encoding & BASE_MASK;
    cie.is_usable = !reader.failed && (base == DW_EH_PE_absptr || base == DW_EH_PE_pcrel);
    return cie;
}

// The common entry holds the rule for a function's entry. Only a split-off part replaces it at once.
static bool redefines_frame_address(uint8_t instruction) {
    return instruction == DW_CFA_def_cfa || instruction == DW_CFA_def_cfa_offset ||
           instruction == DW_CFA_def_cfa_register || instruction == DW_CFA_def_cfa_expression;
}

static bool read_fde(const struct eh_frame *frame, const struct cie *cie, const Dwarf_FDE *fde,
                     struct unwind_range *range) {
    struct reader reader = {fde->start, fde->end, false};
    range->start = read_encoded(&reader, cie->address_encoding);
    if ((cie->address_encoding & BASE_MASK) == DW_EH_PE_pcrel)
        range->start += frame->address + (fde->start - (const uint8_t *)frame->data->d_buf);
    range->size = read_encoded(&reader, cie->address_encoding);
    if (cie->has_augmentation_data) reader_take(&reader, reader_uleb128(&reader));
    range->starts_in_frame = reader_has_more(&reader) && redefines_frame_address(reader_byte(&reader));
    return !reader.failed && range->size > 0;
}

bool eh_frame_read(const struct elf_file *file, struct unwind_ranges *ranges) {
    *ranges = (struct unwind_ranges){0};
    struct elf_section section;
    if (!elf_file_find_section(file, ".eh_frame", &section)) return true;
    struct eh_frame frame = {file->header.e_ident, elf_rawdata(section.scn, NULL), section.header.sh_addr};
    if (!frame.data) return true;

    struct cie cie = {.offset = (Dwarf_Off)-1};
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0; dwarf_next_cfi(frame.ident, frame.data, true, offset, &offset, &entry) == 0;) {
        if (dwarf_cfi_cie_p(&entry)) continue;
        if (entry.fde.CIE_pointer != cie.offset) cie = read_cie(&frame, entry.fde.CIE_pointer);
        struct unwind_range range;
        if (cie.is_usable && read_fde(&frame, &cie, &entry.fde, &range) &&
            !ARRAY_PUSH(&ranges->sorted, range))
            return false;
    }
    ARRAY_SORT(&ranges->sorted, compare_addresses);
    return true;
}
