#include "memq/analyses/loops/rereads.h"

#include "memq/analyses/loops/dependences.h"
#include "memq/analyses/loops/levels.h"

struct replaced_read replaced_reads[1 + REPLACED_READS];

void rereads_consider(uint64_t address, uint64_t stamp, struct level *writer, const struct tap *sink) {
    struct level *reader = levels_search(stamp);
    uint32_t mark = reread_mark_of(stamp) >> ACTOR_BITS;
    if (writer->nesting + mark > reader->nesting) return;
    struct level *marked = writer;
    while (marked->nesting < writer->nesting + mark) marked++;
    // Where the last read is itself of an earlier pass, its own dependence says enough.
    const struct level *covered = stamp < reader->pass_began ? reader : NULL;

    const struct replaced_read *replaced = &replaced_reads[replaced_read_index(address)];
    struct level *holder = levels_search(replaced->stamp);
    if (replaced->address == address && holder >= marked && holder != covered &&
        replaced->stamp < holder->pass_began) {
        dependences_consider(replaced->stamp, holder, sink, WAR, address, sink->is_stack_relative, true);
        if (holder == marked) return;
    }
    if (mark == MAX_REREAD_MARK) {
        for (; marked <= reader; marked++) LOOPS[marked->loop].has_lost_reads = true;
    } else if (marked != covered) {
        dependences_consider(UNKNOWN_STAMP | stamp_actor(stamp), marked, sink, WAR, address,
                             sink->is_stack_relative, true);
    }
}
