// The part of core_private.h that keeps Valgrind from reading debug info that it does not need.
#include "memq/tool/valgrind/core_private.h"

#include <elf.h>

#include "memq/arch/guest.h"
#include "memq/tool/valgrind/kernel.h"

extern Bool VG_(clo_read_inline_info);

static bool reads_source_places;

void core_read_source_places(void) {
    VG_(clo_read_inline_info) = reads_source_places = true;
    core_read_unwind_tables();
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++)
        if (VG_STREQ(*(const HChar **)VG_(indexXA)(VG_(args_for_valgrind), i), "--read-inline-info=no"))
            VG_(clo_read_inline_info) = False;
}

HChar *__real_vgPlain_getenv(const HChar *name);

// The server downloads debug info itself, and soon gives up on a dead debuginfod server. Valgrind would wait
// minutes for each library, so it asks only when it needs names for suppressions.
HChar *__wrap_vgPlain_getenv(const HChar *name) {
    return !reads_source_places && VG_STREQ(name, "DEBUGINFOD_URLS") ? NULL : __real_vgPlain_getenv(name);
}

static bool read_at(int fd, void *buffer, size_t size, uint64_t offset) {
    return system_call(pread64, fd, buffer, size, offset) == (long)size;
}

// Clang's DWARF 5 has this section, and gcc's does not.
static bool has_string_offsets(int fd) {
    static const char wanted[] = ".debug_str_offsets";
    char name[sizeof wanted];
    Elf64_Ehdr file;
    Elf64_Shdr names, section;
    if (!read_at(fd, &file, sizeof file, 0) ||
        !read_at(fd, &names, sizeof names, file.e_shoff + file.e_shstrndx * sizeof names))
        return false;
    for (unsigned i = 0; i < file.e_shnum; i++)
        if (read_at(fd, &section, sizeof section, file.e_shoff + i * sizeof section) &&
            read_at(fd, name, sizeof name, names.sh_offset + section.sh_name) &&
            !VG_(memcmp)(name, wanted, sizeof wanted))
            return true;
    return false;
}

// The server reads the line tables. Valgrind's own reading takes a third of the start-up time, and in 3.19
// aborts on clang's DWARF 5.
static __attribute__((used)) bool should_read_dwarf(const DebugInfo *info) {
    if (!reads_source_places || VALGRIND_AT_LEAST(3, 20)) return reads_source_places;
    int fd = VG_(fd_open)(VG_(DebugInfo_get_filename)(info), VKI_O_RDONLY, 0);
    bool is_readable = fd >= 0 && !has_string_offsets(fd);
    if (fd >= 0) VG_(close)(fd);
    return is_readable;
}

// A jump passes on the arguments, whatever this version's are. Only the first is in a register.
#define WRAP_DWARF_READER(name)                                                                              \
    __attribute__((naked)) void __wrap_##name(void) { __asm__(JUMP_IF(should_read_dwarf, __real_##name)); }
WRAP_DWARF_READER(vgModuleLocal_read_debuginfo_dwarf3)
WRAP_DWARF_READER(vgModuleLocal_new_dwarf3_reader)

Int __real_vgModuleLocal_img_strcmp_c(void *image, ULong offset, const HChar *name);

// Valgrind looks for sections with this. Version 3.19 gives up on the whole file, symbols and unwinding too,
// if it finds one that is compressed with zstd. So it finds none that it would not read.
Int __wrap_vgModuleLocal_img_strcmp_c(void *image, ULong offset, const HChar *name) {
    bool is_unread =
        !reads_source_places && VG_(string_match)(".debug_*", name) && !VG_STREQ(name, ".debug_frame");
    return is_unread ? 1 : __real_vgModuleLocal_img_strcmp_c(image, offset, name);
}
