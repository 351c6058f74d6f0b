#include "memq/server/program/arena_map.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "memq/recording/arena/arena.h"
#include "memq/recording/link.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t mapped;

// All that the server writes is in the run's first extent: the gate, the mailbox and the traces.
static bool map(const struct extent *extent, int placement, struct picoql_error *error) {
    void *address = (void *)extent->address;
    int protection = extent->address == REGION_ADDRESS(REGION_RUN) ? PROT_READ | PROT_WRITE : PROT_READ;
    int flags = MAP_SHARED | placement | MAP_NORESERVE;
    if (mmap(address, extent->size, protection, flags, SERVER_FD_ARENA, extent->file_offset) != address)
        return picoql_fail(error, PICOQL_ERROR_FAILED,
                           "the server cannot map the recording (see `ulimit -v`): %s", strerror(errno));
    madvise(address, extent->size, MADV_DONTDUMP);  // A core dump would fill every hole.
    madvise(address, extent->size, MADV_DONTFORK);  // The monitor and the launcher must not depend on it.
    return true;
}

bool arena_map_update(struct picoql_error *error) {
    pthread_mutex_lock(&lock);
    struct extent header = {.address = REGION_ADDRESS(REGION_ARENA), .size = ARENA_HEADER_SIZE};
    if (!mapped && map(&header, MAP_FIXED_NOREPLACE, error)) mapped++;
    bool is_mapped = mapped;
    while (is_mapped && mapped < __atomic_load_n(&ARENA->extent_count, __ATOMIC_ACQUIRE))
        mapped += is_mapped = map(&ARENA->extents[mapped], MAP_FIXED_NOREPLACE, error);
    pthread_mutex_unlock(&lock);
    return is_mapped;
}

void arena_map_forget(void) { mapped = 0; }

// The copy has the same layout, and replacing a mapping takes no more address space.
void arena_map_move(int fd) {
    struct picoql_error error;
    pthread_mutex_lock(&lock);
    dup2(fd, SERVER_FD_ARENA);
    close(fd);
    for (uint32_t i = 0; i < mapped; i++)
        if (!map(&ARENA->extents[i], MAP_FIXED, &error)) abort();
    pthread_mutex_unlock(&lock);
}
