// Which library function a GOT entry stands for, where that tells a reader of the code what a call does.
#include "memq/symbols/binary_private.h"

#include <fcntl.h>
#include <fnmatch.h>

#include "memq/arch/linkage.h"

static enum binary_import kind_of(const char *name) {
    static const char *const patterns[] = {
        [IMPORT_FATAL] =
            "@(abort|exit|_exit|_Exit|quick_exit|pthread_exit|err|errx|verr|verrx|longjmp|_longjmp|"
            "siglongjmp|__longjmp_chk|__assert_fail|__stack_chk_fail|_Unwind_Resume|__cxa_throw*|"
            "__cxa_rethrow|__cxa_bad_*|_ZSt9terminatev|_ZSt*__throw_*)",
        [IMPORT_UNARY] =
            "@(sqrt|cbrt|exp|exp2|expm1|log|log2|log10|log1p|sin|cos|tan|asin|acos|atan|sinh|cosh|"
            "tanh|erf|erfc|floor|ceil|round|trunc|rint)?(f)",
        [IMPORT_BINARY] = "@(pow|atan2|hypot|fmod)?(f)",
        [IMPORT_COPYING] = "@(memcpy|memmove|memset|strcpy|strncpy)",
    };
    for (size_t kind = IMPORT_OTHER + 1; kind < COUNT_OF(patterns); kind++)
        if (fnmatch(patterns[kind], name, FNM_EXTMATCH) == 0) return kind;
    return IMPORT_OTHER;
}

static bool read_relocations(struct binary *binary, const struct elf_file *file, const char *section_name) {
    struct elf_section section;
    if (!elf_file_find_section(file, ".dynsym", &section)) return true;
    Elf_Data *symbols = elf_getdata(section.scn, NULL), *relocations = elf_file_data(file, section_name);
    GElf_Rela relocation;
    for (int i = 0; relocations && gelf_getrela(relocations, i, &relocation); i++) {
        GElf_Sym symbol;
        if (!linkage_fills_got_entry(GELF_R_TYPE(relocation.r_info))) continue;
        if (!gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol)) continue;
        const char *name = elf_strptr(file->elf, section.header.sh_link, symbol.st_name);
        struct import import = {relocation.r_offset, name ? kind_of(name) : IMPORT_OTHER};
        if (import.kind && !ARRAY_PUSH(&binary->imports, import)) return false;
    }
    return true;
}

// Relocations are large and only this needs them, so they are read from a second opening that keeps nothing.
static bool find_imports(struct binary *binary) {
    struct elf_file file;
    int fd = fcntl(binary->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0 || elf_file_open(&file, fd, binary->info.path)) return false;
    binary->imports.count = 0;
    bool succeeded =
        read_relocations(binary, &file, ".rela.plt") && read_relocations(binary, &file, ".rela.dyn");
    file.status = binary->file.status;  // What counts is a change since the first opening.
    if (!elf_file_is_unchanged(&file)) binary->imports.count = 0;
    elf_file_close(&file);
    return succeeded;
}

enum binary_import binary_import_at(struct binary *binary, uint64_t slot) {
    if (!binary->has_imports) binary->has_imports = find_imports(binary);
    for (size_t i = 0; i < binary->imports.count; i++)
        if (binary->imports.items[i].slot == slot) return binary->imports.items[i].kind;
    return IMPORT_OTHER;
}
