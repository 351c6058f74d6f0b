// The part of core_private.h that puts off Valgrind's reading of .eh_frame.
//
// memq's stacks come from its shadow stacks, so Valgrind unwinds only for a message of its own, such as that
// of a crash. Yet it reads each file's unwind tables as the file is mapped, which takes a tenth of a short
// run. From release 3.22 on, Valgrind itself waits until it needs them.
#include "memq/tool/valgrind/core_private.h"

#include "memq/tool/valgrind/kernel.h"

// A range of a file that Valgrind has open.
struct slice {
    void *image;
    ULong offset, size;
};

extern void *vgModuleLocal_img_from_local_file(const HChar *path);
extern void vgModuleLocal_img_done(void *image);
extern void vgModuleLocal_canonicaliseCFI(DebugInfo *info);
extern void vgModuleLocal_finish_CFSI_arrays(DebugInfo *info);

void __real_vgModuleLocal_read_callframe_info_dwarf3(DebugInfo *, struct slice, Addr address,
                                                     Bool is_eh_frame);
Bool __real_vgPlain_use_CF_info(void *registers, Addr lowest, Addr highest);

struct unread {
    struct unread *next;
    DebugInfo *info;
    Addr text;
    UInt epoch;            // Each load of a file has its own.
    struct slice section;  // Its image is open only during that load.
    Addr address;
};

static struct unread *unread;
static bool reads_at_once = VALGRIND_AT_LEAST(3, 22);

static bool is_loaded(const struct unread *table) {
    return VG_(find_DebugInfo)(VG_(current_DiEpoch)(), table->text) == table->info;
}

// A later file may have the address and the DebugInfo of one that is gone.
static void forget(const DebugInfo *info) {
    for (struct unread **link = &unread, *table; (table = *link);) {
        if (table->info != info) {
            link = &table->next;
            continue;
        }
        *link = table->next;
        VG_(free)(table);
    }
}

// A file's sections must be read together, so one that has a second is not put off.
void __wrap_vgModuleLocal_read_callframe_info_dwarf3(DebugInfo *info, struct slice section, Addr address,
                                                     Bool is_eh_frame) {
    UInt epoch = VG_(current_DiEpoch)().n;
    bool is_second = unread && unread->info == info && unread->epoch == epoch;
    if (is_second)
        __real_vgModuleLocal_read_callframe_info_dwarf3(info, unread->section, unread->address, True);
    forget(info);
    if (reads_at_once || is_second || !is_eh_frame || !VG_(DebugInfo_get_text_size)(info)) {
        __real_vgModuleLocal_read_callframe_info_dwarf3(info, section, address, is_eh_frame);
        return;
    }
    struct unread *table = VG_(malloc)("memq.unwinding", sizeof *table);
    *table = (struct unread){unread, info, VG_(DebugInfo_get_text_avma)(info), epoch, section, address};
    unread = table;
}

// The file may be gone or rebuilt by now, so the section is taken from where it is mapped.
static void *copy_section(const struct unread *table) {
    const NSegment *segment = VG_(am_find_nsegment)(table->address);
    struct vki_rlimit limit = {0};
    system_call(getrlimit, RLIMIT_FSIZE, &limit);
    if (!segment || segment->offset + (table->address - segment->start) != table->section.offset ||
        limit.rlim_cur < table->section.size)
        return NULL;
    int fd = system_call(memfd_create, "memq-eh_frame", 0);
    HChar path[32];
    VG_(snprintf)(path, sizeof path, "/proc/self/fd/%d", fd);
    bool is_copied = system_call(write, fd, table->address, table->section.size) == (long)table->section.size;
    void *image = is_copied ? vgModuleLocal_img_from_local_file(path) : NULL;
    kernel_close(&fd);
    return image;
}

static void read_unread(void) {
    for (struct unread *table; (table = unread); VG_(free)(table)) {
        unread = table->next;
        struct slice copy = {is_loaded(table) ? copy_section(table) : NULL, 0, table->section.size};
        if (!copy.image) continue;
        __real_vgModuleLocal_read_callframe_info_dwarf3(table->info, copy, table->address, True);
        vgModuleLocal_canonicaliseCFI(table->info);
        vgModuleLocal_finish_CFSI_arrays(table->info);
        vgModuleLocal_img_done(copy.image);
    }
}

void core_read_unwind_tables(void) {
    reads_at_once = true;
    read_unread();
}

Bool __wrap_vgPlain_use_CF_info(void *registers, Addr lowest, Addr highest) {
    read_unread();
    return __real_vgPlain_use_CF_info(registers, lowest, highest);
}
