#include "memq/recording/run/write/run.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/run/run.h"
#include "memq/recording/run/threads.h"

void run_init(void) {
    arena_init();
    ARENA_ADD_ROOT(struct run, REGION_RUN);
    run_add_thread(0);
}

uint32_t run_add_thread(uint64_t time) {
    return arena_append(REGION_THREADS, &(struct thread){.started_at = time}, sizeof *THREADS);
}
