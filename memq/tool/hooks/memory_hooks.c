#include "memq/tool/hooks/memory_hooks.h"

#include "memq/process/gate.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/code.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/write/mappings.h"
#include "memq/recording/heap/write/objects.h"
#include "memq/recording/run/run.h"
#include "memq/recording/shadow/write/contents.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/code/interpreter.h"
#include "memq/tool/code/modules.h"
#include "memq/tool/valgrind/guest.h"
#include "memq/tool/valgrind/kernel.h"

static const HChar *file_at(uint64_t address) {
    const NSegment *segment = VG_(am_find_nsegment)(address);
    return segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
}

static bool is_in_tool(uint64_t address) {
    const NSegment *tool = VG_(am_find_nsegment)((Addr)is_in_tool), *segment = VG_(am_find_nsegment)(address);
    return tool->dev == segment->dev && tool->ino == segment->ino;
}

// Valgrind lends the program a page of the tool's own file, for its trampolines.
static void on_startup_mapping(Addr start, SizeT size, Bool readable, Bool writable, Bool executable,
                               ULong debug) {
    (void)debug;
    gate_enter();
    ANALYSES_CALL(on_startup_mapping, start, size, readable || writable || executable);
    gate_leave();
    const HChar *path = executable ? file_at(start) : NULL;
    if (!path || is_in_tool(start)) return;
    int fd = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    if (fd < 0) return;
    const NSegment *segment = VG_(am_find_nsegment)(start);
    gate_enter();
    modules_load(fd, path, start, segment->offset + (start - segment->start), true);
    gate_leave();
    VG_(close)(fd);
}

static void add_mapping(uint64_t start, uint64_t size, uint64_t previous_id, uint32_t location) {
    struct object *mapping = mappings_map(event_at(location), start, size, previous_id);
    const HChar *path = file_at(start);
    if (path) object_extras(mapping)->name = objects_intern(path, VG_(strlen)(path));
}

static void remove_mapping(uint64_t start, uint64_t size) {
    modules_unload(start, round_up(start + size, VKI_PAGE_SIZE));
    mappings_unmap(event_now(), start, round_up(start + size, VKI_PAGE_SIZE));
}

// What the dynamic loader maps for a library becomes the module's segments, and no mapping.
static void after_mmap(uint64_t start, const UWord *arguments, uint32_t location) {
    uint64_t size = arguments[1];
    const HChar *path = arguments[3] & VKI_MAP_ANONYMOUS ? NULL : file_at(start);
    bool is_loading = modules_is_loader(LOCATIONS[location].function) && (path || modules_spans(start));
    contents_renewed(start, round_up(start + size, VKI_PAGE_SIZE));
    if (!is_loading) modules_unload(start, start + size);
    if (path && arguments[2] & VKI_PROT_EXEC)
        modules_load(arguments[4], path, start, arguments[5], is_loading);
    if (!is_loading) add_mapping(start, size, 0, location);
}

static void after_mremap(uint64_t start, const UWord *arguments, uint32_t location) {
    const struct object *old = address_map_find(OBJECT_MMAP, arguments[0]);
    uint64_t previous_id = old ? old->id : 0;
    contents_resized(start, round_up(arguments[2], VKI_PAGE_SIZE), arguments[0],
                     round_up(arguments[1], VKI_PAGE_SIZE));
    if (!(arguments[3] & MREMAP_DONTUNMAP)) remove_mapping(arguments[0], arguments[1]);
    add_mapping(start, arguments[2], previous_id, location);
}

void memory_hooks_after_syscall(ThreadId tid, UInt number, const UWord *arguments, UWord result) {
    const struct object *attached;
    switch (number) {
    case __NR_mmap:
        after_mmap(result, arguments, guest_slot(tid, SLOT_REQUEST));
        interpreter_after_mmap(tid, result, arguments[1]);
        break;
    case __NR_mremap: after_mremap(result, arguments, guest_slot(tid, SLOT_REQUEST)); break;
    case __NR_munmap: remove_mapping(arguments[0], arguments[1]); break;
    case __NR_shmat:
        contents_renewed(result, VG_(am_find_nsegment)(result)->end + 1);
        add_mapping(result, VG_(am_find_nsegment)(result)->end + 1 - result, 0,
                    guest_slot(tid, SLOT_REQUEST));
        break;
    case __NR_shmdt:
        if ((attached = address_map_find(OBJECT_MMAP, arguments[0])))
            remove_mapping(arguments[0], attached->size);
        break;
    case __NR_brk:
        if (!RUN->brk_start)
            RUN->brk_start = result;
        else if (result > RUN->brk_end)
            contents_renewed(RUN->brk_end, result);
        RUN->brk_end = result;
        break;
    default: break;
    }
}

void memory_hooks_register(void) { VG_(track_new_mem_startup)(on_startup_mapping); }
