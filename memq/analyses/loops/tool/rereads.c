#include "memq/analyses/loops/tool/rereads.h"

#include "memq/analyses/loops/tool/dependences.h"
#include "memq/analyses/loops/tool/scopes.h"

struct replaced_read replaced_reads[1 + REPLACED_READS];

void rereads_consider(uint64_t address, uint64_t time, struct scope *writer, const struct data_ref *sink) {
    struct scope *reader = scopes_search(time);
    uint32_t tag = reread_tag_of(time) >> ACCESSOR_BITS;
    if (writer->loop_depth + tag > reader->loop_depth) return;
    struct scope *tagged = writer;
    while (tagged->loop_depth < writer->loop_depth + tag) tagged++;
    // Where the last read is itself of an earlier iteration, its own dependence says enough.
    const struct scope *covered = time < reader->iteration_start ? reader : NULL;

    const struct replaced_read *replaced = &replaced_reads[replaced_read_index(address)];
    struct scope *common = scopes_search(replaced->time);
    if (replaced->address == address && common >= tagged && common != covered &&
        replaced->time < common->iteration_start) {
        dependences_consider(replaced->time, common, sink, WAR, address, sink->is_stack_relative, true);
        if (common == tagged) return;
    }
    if (tag == MAX_REREAD_TAG) {
        for (; tagged <= reader; tagged++) LOOPS[tagged->loop].has_lost_reads = true;
    } else if (tagged != covered) {
        dependences_consider(UNKNOWN_TIME | accessor_at(time), tagged, sink, WAR, address,
                             sink->is_stack_relative, true);
    }
}
