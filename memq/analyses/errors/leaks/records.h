// Loss records: the live blocks of one kind and one call stack, at the latest leak check and the one before.
#pragma once

#include "memq/recording/heap/sites.h"
#include "memq/tool/valgrind/valgrind.h"

#include <pub_tool_hashtable.h>

// In the order of LEAK_KIND_NAMES.
enum leak_kind { LEAK_DEFINITE, LEAK_INDIRECT, LEAK_POSSIBLE, LEAK_REACHABLE, LEAK_KINDS };

struct loss {
    uint64_t bytes, blocks;
    uint64_t indirect_bytes;  // that only these blocks point to, if they are definitely lost
};

struct loss_record {
    VgHashNode node;
    enum leak_kind kind;
    uint32_t first_site;
    ExeContext *where;
    ExeContext *shown;  // with any interpreted frames
    bool is_suppressed;
    ExeContext *suppressed_where;  // the form of its stack that a suppression matches now, or NULL
    struct loss now, before;
};

struct loss_records {
    struct loss_record **items;  // the smallest first; to VG_(free), and NULL if the scan failed
    UInt count;
};

// Has the server scan the program's memory. `heuristics` has a bit for each word of --leak-check-heuristics.
// A record whose blocks have gone is listed once more. On failure the user has been told why.
struct loss_records records_update(unsigned heuristics);
