// The channel: the memory that the preloaded library shares with its collector.
//
// Each thread of the program writes events into a ring of its own, and takes no lock. The collector, another
// process, merges the rings by time and is the arena's only writer. It outlives the program, so an event that
// is in a ring is in the profile, whatever ends the program.
//
// A thread publishes a free before the allocator gets the block, and an allocation before the program gets
// it. So an event that depends on another is always stamped after that one is visible.
#pragma once

#include <pthread.h>
#include <sys/un.h>
#include <time.h>

#include "memq/arch/arch.h"
#include "memq/arch/native.h"
#include "memq/interpreters/interpreter.h"
#include "memq/process/kernel.h"

// What the members `address` and `size` hold is noted where it is not those.
enum event_kind {
    EVENT_ALLOCATE,
    EVENT_FREE,
    EVENT_MOVING,  // realloc is about to get the block, and one of the next two follows; see blocks_moving
    EVENT_REALLOCATE,  // with address 0 if the block is gone, and no new one is recorded
    EVENT_NOT_MOVED,   // realloc failed
    EVENT_MAP,
    EVENT_UNMAP,
    EVENT_REMAPPING,  // mremap is about to get this range
    EVENT_REMAP,
    EVENT_DATA,  // both hold bytes, for the next event of those below
    EVENT_LINE,  // the data are an interpreted function's name and file; `stack` is a position in `lines`
    EVENT_INTERPRETED,  // a frame at that line, for the next stack
    EVENT_STACK,        // the data are frames, for this `stack`
    EVENT_THREAD_BORN,  // by the creator, in the new thread's ring
    EVENT_THREAD_RUNS,  // the data are a struct thread_start
    EVENT_THREAD_ENDS,  // the data are its name; address 1 says that it never ran
    EVENT_NAME,         // the data are the text, for the object at the address
    EVENT_TYPE,
    EVENT_PHASE,
    EVENT_CHILD,    // the program has started one without fork
    EVENT_REQUEST,  // `extra` is an enum request, and the thread waits for the answer
};

enum event_flag {
    EVENT_WAS_LATEST = 1 << 0,   // a freed block was its thread's latest
    EVENT_IS_CUT = 1 << 1,       // a stack has more frames than were sent
    EVENT_KEEPS_OLD = 1 << 2,    // MREMAP_DONTUNMAP
    EVENT_GOES_ON = 1 << 3,      // a reallocated block goes on in one that is not sampled
    EVENT_BEGINS_LOOP = 1 << 4,  // see interpreter.h, for this and the next
    EVENT_IS_IMPORTER = 1 << 5,
};

// `address` and `size` are their arguments.
enum request {
    REQUEST_MODULES,  // Libraries were loaded or unloaded.
    REQUEST_FORK,     // The thread has connected to `fork_socket`.
    REQUEST_NEW_USER,
    REQUEST_EXEC,
    REQUEST_EXEC_FAILED,
    REQUEST_EXIT,  // the status
    REQUEST_PAUSE,
    REQUEST_SAVE,   // the data are the path
    REQUEST_QUERY,  // the data are the SQL
    REQUEST_START,  // Only --pause-at=start asks for this.
};

struct event {
    uint64_t ticks;
    uint8_t kind, flags;
    uint16_t stack;  // a position in the ring's cache of stacks
    uint32_t extra;
    uint64_t address, size;
};

// A stack's first frame is the entry of the function that the program called. The others are return
// addresses, unless they have this bit: then a signal came at that instruction.
#define FRAME_IS_EXACT (1ULL << 63)
enum { MAX_FRAMES = 4096, CACHED_STACKS = 4096, MAX_DATA_BYTES = 2 << 20 };

struct thread_start {
    uint64_t tid, thread_pointer;
    uint64_t stack_start, stack_end;
};

// What a walk found in a stretch of a stack, so that the next can check it instead: see preload/unwinder.c.
enum { CACHED_STRETCHES = 256, STRETCH_WORDS = 28 };
struct stretch {
    _Alignas(64) uint64_t key;  // a hash of where it begins
    uint64_t hash;              // of its frames
    uint64_t first_fp;          // the frame pointer that it needs at its beginning, or 0
    uint32_t fp_offset;         // where the last one that it saves lies, in words plus one; or 0
    uint8_t word_count, frame_count, ending;
    uint64_t words[STRETCH_WORDS];  // each with its offset; the last is a return address
};

enum { RING_IS_RESERVED = -1 };

struct ring {
    _Alignas(64) uint64_t head;  // counts the events that were written
    _Alignas(64) uint64_t tail;  // and read
    uint32_t progress;           // a futex; the collector counts it up for a thread that waits
    uint32_t is_waiting;
    int owner;  // its thread's id, RING_IS_RESERVED or 0; whichever side finds that thread gone changes it
    uint64_t waiting_sp;  // during a call of preload/waits.c, else 0
    uint64_t answers;
    bool has_succeeded;
    int64_t value;
    uint64_t registers[REGISTER_COUNT];  // of the program, at a request
    // Hashes. The collector keeps the stack's id at the same position.
    uint64_t stacks[CACHED_STACKS];
    uint64_t lines[CACHED_STACKS];         // Likewise for the locations of interpreted frames.
    struct interpreter_function function;  // too large for a thread's stack
    struct stretch stretches[CACHED_STRETCHES];
    _Alignas(64) struct event events[];
};

enum { FILTER_SIZE = 1 << 17, MAX_OPTIONS_BYTES = 1 << 15, MAX_RINGS = 1 << 15, CHANNEL_PAGE = 4096 };

struct channel {  // NOLINT(clang-analyzer-optin.performance.Padding): each side has its cache lines
    // From the program.
    int pid, parent_pid;
    uint64_t address;                     // of this, in the program
    uint64_t library;                     // an address in the preloaded library
    uint32_t ring_count, max_ring_count;  // the file has room for no more
    uint32_t doorbell;                    // a futex, on which the collector sleeps
    bool has_missed_threads, has_own_malloc;

    // From the collector.
    _Alignas(64)
        pthread_mutex_t life;  // robust and locked, so that the kernel marks it when the collector dies
    uint32_t is_asleep;
    uint32_t is_stopping;  // a futex; see preload/waits.h
    int collector_pid;
    bool counts_cycles;  // else ticks are nanoseconds
    bool pauses_at_start, traces_children;
    uint32_t stack_limit;
    // With the program's addresses. Its id is set last, and only if its frames can be read.
    struct interpreter_build interpreter;
    uint64_t sample_bytes;  // or 0
    struct sockaddr_un fork_socket;
    uint32_t fork_socket_size;
    char child_options[MAX_OPTIONS_BYTES];  // "MEMQ_OPTIONS=...", for a traced exec

    // With --sample, how many live sampled blocks have each hash, so that most frees need no event. The
    // program counts up and the collector down. A count that reaches the maximum stays there.
    uint8_t filter[FILTER_SIZE];
};

// What a forked child sends over the socket that its parent connected, after its descriptors. It is followed
// by the head that each of the parent's rings had at the fork.
struct fork_note {
    uint32_t ring, ring_count;
};

static inline uint8_t *channel_filter(struct channel *channel, uint64_t address) {
    return &channel->filter[address * 0x9e3779b97f4a7c15 >> 40 & (FILTER_SIZE - 1)];
}

static inline void channel_filter_add(struct channel *channel, uint64_t address, int step) {
    uint8_t *count = channel_filter(channel, address), old = __atomic_load_n(count, __ATOMIC_RELAXED);
    while (old != UINT8_MAX && old + step >= 0 &&
           !__atomic_compare_exchange_n(count, &old, old + step, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

static inline uint64_t channel_ticks(bool counts_cycles, bool is_ordered) {
    return likely(counts_cycles) ? arch_ticks(is_ordered) : kernel_clock_ns(CLOCK_MONOTONIC);
}

// The rings follow the channel in its file. The first few are large, so that a busy thread can go on while a
// query holds the collector. The rest are small, since there may be thousands.
enum { LARGE_RINGS = 8, LARGE_RING_EVENTS = 1 << 15, SMALL_RING_EVENTS = 1 << 12 };

static inline uint32_t ring_capacity(uint32_t index) {
    return index < LARGE_RINGS ? LARGE_RING_EVENTS : SMALL_RING_EVENTS;
}

static inline uint64_t ring_bytes(uint32_t index) {
    return round_up(sizeof(struct ring) + ring_capacity(index) * sizeof(struct event), CHANNEL_PAGE);
}

static inline uint64_t ring_offset(uint32_t index) {
    uint64_t large = min_u64(index, LARGE_RINGS);
    return round_up(sizeof(struct channel), CHANNEL_PAGE) + large * ring_bytes(0) +
           (index - large) * ring_bytes(LARGE_RINGS);
}
