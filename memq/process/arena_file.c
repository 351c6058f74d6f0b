#include "memq/process/arena_file.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "memq/process/host.h"
#include "memq/process/kernel.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/private_region.h"

#define MAX_FILE_SIZE (1ULL << 42)

enum { MIN_FILE_SIZE = 48 << 20 };

static int fd = -1;
static uint64_t capacity;      // The file is sparse, and given its size once.
static uint64_t private_from;  // Extents from this offset on are in private memory.
static uint64_t snapshot;      // The address of a copy of the file, or 0.

static uint64_t file_size_limit(void) {
    struct rlimit limit = {0};
    system_call(getrlimit, RLIMIT_FSIZE, &limit);
    return min_u64(limit.rlim_cur, MAX_FILE_SIZE);
}

static int create_file(uint64_t size) {
    int created = system_call(memfd_create, "memq", MFD_CLOEXEC);
    if (created < 0 || system_call(ftruncate, created, size) == 0) return created;
    system_call(close, created);
    return -1;
}

void arena_file_create(void) {
    private_from = capacity = file_size_limit();
    if (capacity < MIN_FILE_SIZE)
        host_refuse("memq records in a file in memory, and `ulimit -f` must allow it %d MiB or more",
                    MIN_FILE_SIZE >> 20);
    int created = create_file(capacity);
    if (created < 0)
        host_refuse("memq cannot create its shared memory: memfd_create failed with error %d", -created);
    fd = host_hide_fd(created);
}

int arena_file_fd(void) { return fd; }

static uint64_t map(uint64_t address, uint64_t size, int flags, int file, uint64_t offset) {
    long mapped =
        system_call(mmap, address, size, PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, file, offset);
    if (mapped < 0) host_out_of_memory(size);
    system_call(madvise, mapped, size, MADV_DONTDUMP);
    return mapped;
}

static void map_extent(const struct extent *extent, int flags, int file) {
    map(extent->address, extent->size, MAP_FIXED | flags, file, file < 0 ? 0 : extent->file_offset);
}

void arena_map_extent(const struct extent *extent) {
    if (extent->file_offset < private_from && extent->file_offset + extent->size > capacity) {
        private_from = extent->file_offset;
        host_arena_full(capacity);
    }
    if (extent->file_offset < private_from)
        map_extent(extent, MAP_SHARED, fd);
    else
        map_extent(extent, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

void arena_map_private(uint64_t address, uint64_t size) {
    map(address, size, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    system_call(madvise, address, size, MADV_HUGEPAGE);
}

static bool is_blank(const uint64_t *page) {
    for (size_t i = 0; i < ARENA_PAGE / sizeof *page; i++)
        if (page[i]) return false;
    return true;
}

// Where an extent is copied to: a mapping, and the file behind it or -1.
struct destination {
    char *bytes;
    int file;
};

// Writing to the file spares each page a fault and its zeroing. What that leaves goes through the mapping.
static void copy_pages(const struct extent *extent, struct destination to, uint64_t offset, uint64_t size) {
    const char *from = (const char *)extent->address + offset;
    long written = to.file < 0 ? 0 : system_call(pwrite64, to.file, from, size, extent->file_offset + offset);
    uint64_t done = written < 0 ? 0 : written;
    arch_copy(to.bytes + offset + done, from + done, size - done);
}

static void copy_used_pages(const struct extent *extent, struct destination to, uint64_t offset,
                            uint64_t end) {
    for (uint64_t next; offset < end; offset = next + ARENA_PAGE) {
        for (next = offset; next < end && !is_blank((const uint64_t *)(extent->address + next));)
            next += ARENA_PAGE;
        if (next > offset) copy_pages(extent, to, offset, next - offset);
    }
}

// Reading a hole would fill it. A page that the child has written is no hole in the parent's file either.
static void copy_extent(const struct extent *extent, struct destination to) {
    uint64_t start = extent->file_offset, end = start + extent->size;
    while (start < end) {
        uint64_t data_end = end;
        if (extent->file_offset < private_from) {
            start = min_u64(system_call(lseek, fd, start, SEEK_DATA), end);
            data_end = min_u64(system_call(lseek, fd, start, SEEK_HOLE), end);
        }
        copy_used_pages(extent, to, start - extent->file_offset, data_end - extent->file_offset);
        start = data_end;
    }
}

static void move_into_place(struct extent extent, uint64_t from) {
    system_call(mremap, from, extent.size, extent.size, MREMAP_MAYMOVE | MREMAP_FIXED, extent.address);
}

void arena_file_take_snapshot(void) {
    snapshot = map(0, ARENA->file_size, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (const struct extent *extent = ARENA->extents; extent < ARENA->extents + ARENA->extent_count;
         extent++)
        copy_extent(extent, (struct destination){(char *)snapshot + extent->file_offset, -1});
}

void arena_file_drop_snapshot(void) {
    if (snapshot) system_call(munmap, snapshot, ARENA->file_size);
    snapshot = 0;
}

static void borrow_extent(const struct extent *extent) {
    if (snapshot)
        move_into_place(*extent, snapshot + extent->file_offset);
    else if (extent->file_offset < private_from)
        map_extent(extent, MAP_PRIVATE, fd);
}

// The header comes first, and is the child's own from then on.
void arena_file_borrow(void) {
    borrow_extent(&(struct extent){.address = REGION_ADDRESS(REGION_ARENA), .size = ARENA_HEADER_SIZE});
    for (uint32_t i = 1; i < ARENA->extent_count; i++) borrow_extent(&ARENA->extents[i]);
    private_from = snapshot ? 0 : min_u64(private_from, ARENA->file_size);
    snapshot = 0;
}

bool arena_file_copy(void) {
    uint64_t new_capacity = file_size_limit();
    int copy = new_capacity >= ARENA->file_size ? create_file(new_capacity) : -1;
    for (uint32_t i = 0; i < ARENA->extent_count; i++) {
        struct extent extent = ARENA->extents[i];
        uint64_t moved = copy < 0 ? map(0, extent.size, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                  : map(0, extent.size, MAP_SHARED, copy, extent.file_offset);
        copy_extent(&extent, (struct destination){(char *)moved, copy});
        move_into_place(extent, moved);
    }
    system_call(close, fd);
    fd = copy < 0 ? -1 : host_hide_fd(copy);
    private_from = capacity = copy < 0 ? 0 : new_capacity;
    return copy >= 0;
}
