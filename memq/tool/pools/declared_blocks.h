// Turns what the functions of --pool-fn take and return into pool blocks. Such an allocator says nothing of
// its memory, so which bytes are initialised and which blocks are over must be worked out here.
#pragma once

#include "memq/recording/heap/write/event.h"
#include "memq/tool/pools/stores.h"

// A call for memory.
struct block_request {
    uint64_t pool;  // as pools.h names it
    uint64_t size;
    uint64_t old_address;  // of the block that it reallocates, or 0
    uint64_t old_id;       // 0 if no block was there
    uint64_t kept_bytes;   // how many bytes of that it must carry over
    uint64_t last_id;      // Objects with greater ids were made during the call.
    bool is_zeroed;
};

// The innermost block of a declared allocator that starts at `address`, or NULL.
struct object *declared_blocks_at(uint64_t address);

// The call has returned `address`. False if the program has no such memory.
bool declared_blocks_add(struct heap_event event, struct block_request request, uint64_t address,
                         const struct stores *stores);
