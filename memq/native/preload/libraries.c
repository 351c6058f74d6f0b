#include "memq/native/preload/libraries.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>

#include "memq/native/preload/rebinding.h"
#include "memq/native/preload/unwinder.h"

struct libraries libraries;

// The loader's counts, as last acted on. Its lock guards them.
static unsigned long long adds, subs;

struct change {
    bool has_added, has_removed, is_unfinished;
    unsigned long long adds;
};

static struct span library_at(const void *address) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0) return (struct span){0};
    return (struct span){(uint64_t)found.dlfo_map_start, (uint64_t)found.dlfo_map_end};
}

// _dl_find_object knows a library once it is relocated.
static bool is_relocated(const struct dl_phdr_info *library) {
    for (const Elf64_Phdr *segment = library->dlpi_phdr; segment < library->dlpi_phdr + library->dlpi_phnum;
         segment++)
        if (segment->p_type == PT_LOAD)
            return library_at((void *)(library->dlpi_addr + segment->p_vaddr)).start;
    return true;
}

static int inspect(struct dl_phdr_info *library, size_t size, void *argument) {
    struct change *change = argument;
    (void)size;
    change->has_removed |= library->dlpi_subs != subs;
    subs = library->dlpi_subs;
    change->adds = library->dlpi_adds;
    change->has_added = change->adds != __atomic_load_n(&adds, __ATOMIC_RELAXED);
    change->is_unfinished = change->has_added && !is_relocated(library);
    return !change->has_added || change->is_unfinished;
}

static int rebind(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    if (is_relocated(library)) rebinding_apply(library);
    return 0;
}

// Returns whether the collector has to look again.
static bool take_in_change(void) {
    struct change change = {0};
    dl_iterate_phdr(inspect, &change);
    if (change.has_removed) unwinder_forget();
    if (!change.has_added || change.is_unfinished) return change.has_removed;
    __atomic_store_n(&adds, change.adds, __ATOMIC_RELAXED);
    if (libraries.allocator.start) dl_iterate_phdr(rebind, NULL);
    return true;
}

void libraries_init(void) {
    libraries.loader = library_at(dlsym(RTLD_NEXT, "_r_debug"));
    libraries.own = library_at(libraries_init);
    struct span allocator = library_at(next.malloc);
    if (!span_has(allocator, (uint64_t)gnu_get_libc_version())) libraries.allocator = allocator;
    if (libraries.allocator.start) rebinding_init();
    take_in_change();
}

void libraries_look_for_change(void) {
    if (take_in_change()) rings_request(self.producer, REQUEST_MODULES, 0);
}
