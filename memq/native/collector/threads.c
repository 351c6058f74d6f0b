#include "memq/native/collector/threads.h"

#include "memq/native/collector/program.h"
#include "memq/process/host.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/run/write/run.h"

enum { GUESSED_STACK_BYTES = 8 << 20, MAX_ENDED_WHEN_SAMPLING = 1000 };

// Threads that pthread_create did not make, and that have never allocated.
struct stranger {
    int tid;
    uint32_t id;
};

static ARRAY(struct stranger) strangers;
static bool has_main_thread;
static uint64_t ended_count;
static uint32_t later_threads;  // the row that they share, or 0

// Memory must stay flat under --sample, though the program starts a thread for each request.
static uint32_t add_thread(void) {
    if (!RUN->settings.sample_bytes || ended_count < MAX_ENDED_WHEN_SAMPLING)
        return run_add_thread(NOW->clock);
    if (later_threads) return later_threads;
    RUN->notices |= NOTICE_THREADS_CAPPED;
    later_threads = run_add_thread(NOW->clock);
    memcpy(THREADS[later_threads].name, "(later threads)", THREAD_NAME_SIZE);
    return later_threads;
}

static void end_stack(uint32_t id) {
    struct thread *thread = &THREADS[id];
    if (thread->stack_slot)
        address_map_remove((struct heap_event){NOW->clock, id, 0}, &OBJECTS[thread->stack_slot],
                           ENDING_FREED);
    thread->stack_slot = SLOT_NONE;
}

static void place(uint32_t id, struct thread_start start) {
    struct thread *thread = &THREADS[id];
    if (id == later_threads || start.stack_start >= start.stack_end || start.stack_end >= USER_ADDRESS_LIMIT)
        return;
    // A thread may get the stack of one that has yet to be found gone.
    const struct range *earlier = ranges_find(&HEAP->layers[OBJECT_STACK], start.stack_end - 1);
    if (earlier && OBJECTS[earlier->value].end == start.stack_end)
        end_stack(OBJECTS[earlier->value].thread_id);
    const struct range *mapping = ranges_find(&HEAP->layers[OBJECT_MMAP], start.stack_end - 1);
    thread->stack_mapping_id = mapping ? OBJECTS[mapping->value].id : 0;
    thread->stack_start = start.stack_start;
    thread->registers[REGISTER_SP] = (thread->stack_end = start.stack_end) - 1;
    thread->thread_pointer = start.thread_pointer;
    thread->block_end = id == MAIN_THREAD ? 0 : start.thread_pointer + THREAD_DESCRIPTOR_BYTES;
    struct object_birth birth = {OBJECT_STACK,
                                 start.stack_start,
                                 start.stack_end - start.stack_start,
                                 PSEUDO_SITE(OBJECT_STACK),
                                 0,
                                 0};
    thread->stack_slot = object_slot(address_map_add((struct heap_event){NOW->clock, id, 0}, &birth));
}

static void end_thread(uint32_t id) {
    if (id == later_threads) return;
    ended_count++;
    end_stack(id);
    if (!THREADS[id].ended_at) THREADS[id].ended_at = NOW->clock;
    THREADS[id].has_ended = true;
}

static void forget_stranger(size_t index) {
    end_thread(strangers.items[index].id);
    strangers.items[index] = strangers.items[--strangers.count];
}

void threads_note_start(struct source *source) {
    struct thread_start start;
    if (source->data.count != sizeof start || !source->thread) return;
    memcpy(&start, source->data.items, sizeof start);
    source->tid = start.tid;
    for (size_t i = strangers.count; i--;)
        if (strangers.items[i].tid == source->tid) forget_stranger(i);
    place(source->thread, start);
}

static void release(struct source *source) {
    end_thread(source->thread);
    blocks_cancel_move(&source->moving);
    source->thread = source->tid = 0;
    source->is_ending = source->is_asking = false;
}

// A new thread may have taken the ring before its last one was found gone.
void threads_add(struct source *source) {
    if (source->thread) release(source);
    source->thread = has_main_thread ? add_thread() : MAIN_THREAD;
    has_main_thread = true;
}

// Linux gives a new thread its creator's name, which is not one that the program set.
static void set_name(uint32_t id, const char *name, size_t size) {
    static char first[THREAD_NAME_SIZE];
    char copy[THREAD_NAME_SIZE] = "";
    if (id == later_threads) return;
    if (size) memcpy(copy, name, min_u64(size, sizeof copy - 1));
    if (!*first) memcpy(first, copy, sizeof first);
    if (id == MAIN_THREAD || strcmp(copy, first) != 0) memcpy(THREADS[id].name, copy, sizeof copy);
}

static void read_name(uint32_t id, int tid) {
    size_t size = 0;
    char *path = host_format("task/%d/comm", tid), *name = program_file(path, &size);
    if (size) set_name(id, name, size - 1);
    free(name);
    free(path);
}

void threads_read_names(void) {
    if (!*THREADS[MAIN_THREAD].name) read_name(MAIN_THREAD, RUN->pid);
    FOR_EACH_SOURCE(source)
    if (source->tid && !source->is_ending && source->thread != later_threads)
        read_name(source->thread, source->tid);
}

void threads_note_ending(struct source *source, bool has_run) {
    if (!source->thread) return;
    if (!has_run) return release(source);
    set_name(source->thread, source->data.items, source->data.count);
    if (source->thread != later_threads) THREADS[source->thread].ended_at = NOW->clock;
    source->is_ending = true;
}

// A main thread that ends before the others stays a zombie.
static bool is_gone(int tid) {
    if (tid != RUN->pid) return system_call(tgkill, RUN->pid, tid, 0) == -ESRCH;
    char *status = program_file("status", NULL);
    bool is_zombie = status && strstr(status, "\nState:\tZ");
    free(status);
    return is_zombie;
}

// Threads that end with the process stay, since what they hold is not leaked.
void threads_sweep(bool is_thorough) {
    FOR_EACH_SOURCE(source)
    if (source->tid && (source->is_ending || (is_thorough && source->tid != RUN->pid)) &&
        is_gone(source->tid) && shared_load(source->ring->head) == source->tail &&
        (source->is_ending || program_is_there())) {
        int owner = source->tid;
        __atomic_compare_exchange_n(&source->ring->owner, &owner, 0, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST);
        release(source);
    }
    for (size_t i = strangers.count; is_thorough && i--;)
        if (is_gone(strangers.items[i].tid)) forget_stranger(i);
}

static uint32_t find_or_add(int tid, uint64_t thread_pointer) {
    FOR_EACH_SOURCE(source) if (source->tid == tid) return source->thread;
    for (size_t i = 0; i < strangers.count; i++)
        if (strangers.items[i].tid == tid) return strangers.items[i].id;
    uint32_t id = add_thread();
    if (!ARRAY_PUSH(&strangers, (struct stranger){tid, id})) host_out_of_memory(sizeof(struct stranger));
    place(id, (struct thread_start){tid, thread_pointer,
                                    thread_pointer + THREAD_DESCRIPTOR_BYTES - GUESSED_STACK_BYTES,
                                    thread_pointer});
    return id;
}

void threads_publish_registers(int tid, const uint64_t *registers, uint64_t thread_pointer) {
    struct thread *thread = &THREADS[find_or_add(tid, thread_pointer)];
    memcpy(thread->registers, registers, sizeof thread->registers);
    thread->is_in_request = !thread_pointer;
}

void threads_keep_only(uint32_t id) {
    strangers.count = 0;
    for (uint32_t other = 1; other < THREAD_COUNT; other++) {
        if (other == id || other == later_threads || THREADS[other].has_ended) continue;
        THREADS[other].is_parents = true;
        end_thread(other);
    }
}
