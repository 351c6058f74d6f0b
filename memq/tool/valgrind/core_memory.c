// The part of core_private.h that changes how Valgrind maps the program's memory.
#include "memq/tool/valgrind/core_private.h"

#include "memq/recording/arena/arena.h"

extern SysRes VG_(am_mmap_anon_fixed_client)(Addr start, SizeT size, UInt protection);
extern SysRes VG_(mk_SysRes_Success)(UWord result);

// Valgrind does not know of the arena, and would let the program map over it, unmap it or protect it.
static bool overlaps_arena(Addr start, SizeT size) {
    return start < REGION_ADDRESS(REGION_COUNT) && start + size > ARENA_BASE;
}

static bool refuses_change(Addr start, SizeT size) {
    if (!overlaps_arena(start, size)) return false;
    warn("refused to change the mapping at %#lx: memq records at %#lx to %#llx", start, ARENA_BASE,
         REGION_ADDRESS(REGION_COUNT));
    return true;
}

struct map_request {
    enum { MAP_AT_ADDRESS, MAP_NEAR_ADDRESS, MAP_ANYWHERE } placement;
    Addr start, size;
};
Addr __real_vgPlain_am_get_advisory(const struct map_request *, Bool, Bool *);
Addr __real_vgPlain_am_get_advisory_client_simple(Addr, SizeT, Bool *);
Bool __real_vgPlain_am_is_valid_for_client_or_free_or_resvn(Addr, SizeT, UInt);

// For mmap.
Addr __wrap_vgPlain_am_get_advisory(const struct map_request *request, Bool is_for_program, Bool *succeeded) {
    struct map_request safe = *request;
    if (safe.placement == MAP_AT_ADDRESS && refuses_change(safe.start, safe.size)) return *succeeded = False;
    if (overlaps_arena(safe.start, safe.size))
        safe = (struct map_request){.placement = MAP_ANYWHERE, .size = safe.size};
    return __real_vgPlain_am_get_advisory(&safe, is_for_program, succeeded);
}

// For mremap, which also asks here whether it can grow in place, and with a start of 0, where else.
Addr __wrap_vgPlain_am_get_advisory_client_simple(Addr start, SizeT size, Bool *succeeded) {
    if (start && overlaps_arena(start, size)) return *succeeded = False;
    return __real_vgPlain_am_get_advisory_client_simple(start, size, succeeded);
}

// For munmap, mprotect and shmat.
Bool __wrap_vgPlain_am_is_valid_for_client_or_free_or_resvn(Addr start, SizeT size, UInt protection) {
    return !refuses_change(start, size) &&
           __real_vgPlain_am_is_valid_for_client_or_free_or_resvn(start, size, protection);
}

static uint64_t (*map_for_heap)(uint64_t size, int protection);

void core_take_over_heap(uint64_t (*map)(uint64_t size, int protection)) { map_for_heap = map; }

bool core_map_heap(uint64_t address, uint64_t size, int protection) {
    Bool has_room;
    if (__real_vgPlain_am_get_advisory(&(struct map_request){MAP_NEAR_ADDRESS, address, size}, True,
                                       &has_room) != address ||
        sr_isError(VG_(am_mmap_anon_fixed_client)(address, size, protection)))
        return false;
    ((NSegment *)VG_(am_find_nsegment)(address))->isCH = True;
    return true;
}

SysRes __real_vgPlain_am_mmap_client_heap(SizeT size, Int protection);

SysRes __wrap_vgPlain_am_mmap_client_heap(SizeT size, Int protection) {
    uint64_t address = map_for_heap(size, protection);
    return address ? VG_(mk_SysRes_Success)(address) : __real_vgPlain_am_mmap_client_heap(size, protection);
}

const NSegment *__real_vgPlain_am_extend_map_client(Addr address, SizeT size);

// For an mremap in place. Valgrind asks Linux to grow the mapping together with its like neighbours, which
// fails if one of them was ever moved.
const NSegment *__wrap_vgPlain_am_extend_map_client(Addr address, SizeT size) {
    const NSegment *grown = __real_vgPlain_am_extend_map_client(address, size),
                   *old = VG_(am_find_nsegment)(address);
    if (grown || old->kind != SkAnonC) return grown;
    UInt protection = old->hasR * VKI_PROT_READ | old->hasW * VKI_PROT_WRITE | old->hasX * VKI_PROT_EXEC;
    return sr_isError(VG_(am_mmap_anon_fixed_client)(old->end + 1, size, protection))
               ? NULL
               : VG_(am_find_nsegment)(address);
}
