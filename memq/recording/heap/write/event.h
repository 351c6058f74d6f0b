// What a recorder tells the heap with each change: when, in which thread, and from where. The heap reads no
// clock and no frames of its own, so any recorder can feed it. Events must come one at a time, in order of
// time.
#pragma once

#include "memq/recording/heap/objects.h"

struct heap_event {
    uint64_t time;
    uint32_t thread;
    uint32_t stack;  // of the call that makes an object; 0 will do for an event that only ends some
};

// How many blocks the one that begins or ends stands for. Only a recorder that samples pays for this.
#ifdef IS_COLLECTOR
extern uint64_t heap_event_weight;
#else
enum { heap_event_weight = 1 };
#endif

// A block of one of the program's own allocators began, ended or moved. An absent side is all zeros.
struct pool_change {
    uint64_t pool;
    struct span from, to;
    uint64_t old_id;
    uint32_t old_site;
    bool is_zeroed, is_observed;
};

// What else the heap asks of its recorder. All but the first may be NULL.
struct heap_hooks {
    // The real time since the run began.
    uint64_t (*nanoseconds)(void);
    // The program's resident set, or 0.
    uint64_t (*resident_bytes)(void);
    // Gives an object with OBJECT_HAS_WINDOWS the accesses that were held back, and clears that flag.
    void (*flush_accesses)(struct object *object);
    // Whether the thread that frees a block is inside the call at `location`.
    bool (*is_call_open)(uint32_t location);
    // For a new site: a bit for each of LEAK_KIND_NAMES that a suppression matches.
    uint8_t (*suppressed_leaks)(uint32_t stack);
    // An object that has just ended keeps a record, at this freed_position.
    void (*keep_with_record)(const struct object_record *record, uint32_t position);
    void (*on_pool_change)(const struct pool_change *change);
};

extern struct heap_hooks heap_hooks;
