#include "memq/server/program/hold.h"

#include <linux/futex.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "memq/server/program/arena_map.h"
#include "memq/tables/names/thread_stacks.h"

enum { POLL_MS = 20, PATIENCE_SECONDS = 10 };

static bool has_ended, is_gone;
static uint64_t ended_ns;
static uint32_t moves;
static struct snapshot snapshot;

// Keeps the arena from moving during a hold, which may end on another thread than it began on.
static sem_t arena_is_free;

static __attribute__((constructor)) void create_semaphore(void) { sem_init(&arena_is_free, 0, 1); }

static void pin_arena(void) {
    while (sem_wait(&arena_is_free) != 0) continue;
}

struct snapshot *hold_snapshot(void) {
    return &snapshot;
}

static uint64_t elapsed_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return nanoseconds(now.tv_sec, now.tv_nsec) - RUN->started_ns;
}

static void clear_and_wake(uint32_t *word) {
    shared_store(*word, 0);
    syscall(SYS_futex, word, FUTEX_WAKE, 1);
}

void hold_prepare(void *context) {
    (void)context;
    struct picoql_error error;
    names_lock();
    struct code_extent extent = names_code_extent();
    if (arena_map_update(&error)) names_update(extent);  // A failure comes again in hold_take.
    names_unlock();
}

static bool wait_until_idle(struct picoql_error *error) {
    for (int polls = 0; (shared_load(GATE->busy) || shared_load(GATE->is_left)) && !shared_load(has_ended);
         polls++) {
        if (polls == PATIENCE_SECONDS * 1000 / POLL_MS)
            return picoql_fail(error, PICOQL_ERROR_TIMEOUT,
                               "the program has been in mid-update for %d seconds: is it stopped?",
                               PATIENCE_SECONDS);
        syscall(SYS_futex, &GATE->busy, FUTEX_WAIT, shared_load(GATE->is_left) ? 0 : 1,
                &(struct timespec){.tv_nsec = POLL_MS * 1000000L});
    }
    return true;
}

enum run_state hold_state(void) {
    enum run_state state = RUN->state;
    if (!shared_load(is_gone)) return state == RUN_EXEC ? RUN_RUNNING : state;
    return state == RUN_RUNNING && !(RUN->notices & NOTICE_ARENA_FULL) ? RUN_KILLED : state;
}

// After the tool's last word, what was computed is kept: the program's memory will not be there again.
static void begin_snapshot(void) {
    static uint64_t entries;
    static bool was_final;
    bool is_final = shared_load(has_ended);
    snapshot.state = hold_state();
    if (!was_final)
        snapshot.is_torn = (shared_load(is_gone) && GATE->busy) || RUN->notices & NOTICE_ARENA_FULL;
    snapshot.has_memory = !shared_load(is_gone);
    snapshot.elapsed_ns = is_final ? ended_ns : elapsed_ns();
    snapshot_begin(&snapshot, !was_final && (is_final || GATE->entries != entries));
    entries = GATE->entries;
    was_final = is_final;
}

// If the arena has moved before it is pinned, the new gate knows of no hold yet.
static bool hold_and_pin(struct picoql_error *error) {
    for (;; sem_post(&arena_is_free)) {
        uint32_t moves_before = shared_load(moves);
        shared_store(GATE->held, 1);
        if (!wait_until_idle(error)) {
            shared_store(GATE->wants_stillness, false);
            clear_and_wake(&GATE->held);
            return false;
        }
        pin_arena();
        if (moves == moves_before) return true;
    }
}

void hold_follow_move(int fd) {
    pin_arena();
    arena_map_move(fd);
    shared_store(moves, moves + 1);
    sem_post(&arena_is_free);
}

// See `asked` in run.h.
static bool await_recorder(bool wants_stillness, struct picoql_error *error) {
    if (!run_is_native()) return true;
    shared_store(GATE->wants_stillness, wants_stillness);
    __atomic_add_fetch(&GATE->asked, 1, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, &GATE->asked, FUTEX_WAKE, 1);
    for (int polls = 0; polls < PATIENCE_SECONDS * 1000 / POLL_MS; polls++) {
        uint32_t answered = shared_load(GATE->answered);
        if (answered == shared_load(GATE->asked) || shared_load(GATE->is_settled) || shared_load(has_ended))
            return true;
        syscall(SYS_futex, &GATE->answered, FUTEX_WAIT, answered,
                &(struct timespec){.tv_nsec = POLL_MS * 1000000L});
    }
    shared_store(GATE->wants_stillness, false);
    return picoql_fail(error, PICOQL_ERROR_TIMEOUT,
                       "memq-collector has not answered for %d seconds: is it stopped?", PATIENCE_SECONDS);
}

static bool take(void *context, bool is_full, struct picoql_error *error) {
    if (!await_recorder(is_full, error)) return false;
    if (!hold_and_pin(error)) return false;
    names_lock();
    if (!arena_map_update(error)) {
        hold_release(context);
        return false;
    }
    if (names_update(names_code_extent())) {
        begin_snapshot();
        if (thread_stacks_update(&snapshot)) return true;
    }
    hold_release(context);
    return picoql_fail(error, PICOQL_ERROR_FAILED, OUT_OF_MEMORY);
}

bool hold_take(void *context, struct picoql_error *error) { return take(context, true, error); }

bool hold_take_lightly(void *context, struct picoql_error *error) { return take(context, false, error); }

void hold_release(void *context) {
    (void)context;
    shared_store(GATE->wants_stillness, false);
    clear_and_wake(&GATE->held);
    names_unlock();
    sem_post(&arena_is_free);
}

void hold_note_end(bool program_is_gone) {
    if (!shared_load(has_ended)) ended_ns = elapsed_ns();
    shared_store(is_gone, program_is_gone);
    shared_store(has_ended, true);
}

void hold_forget(void) { snapshot.epoch++; }

bool hold_set_paused(bool is_paused) {
    bool was_paused = __atomic_exchange_n(&GATE->paused, is_paused, __ATOMIC_SEQ_CST);
    if (!is_paused) clear_and_wake(&GATE->paused);
    return was_paused != is_paused;
}

void hold_heartbeat(void) { __atomic_add_fetch(&GATE->heartbeat, 1, __ATOMIC_RELAXED); }
