#include "memq/analyses/errors/report/log.h"

#include "memq/analyses/errors/memory/blocks.h"
#include "memq/analyses/errors/memory/origins.h"
#include "memq/analyses/errors/report/messages.h"
#include "memq/analyses/errors/report/suppressions.h"
#include "memq/options/recorder.h"
#include "memq/process/link.h"
#include "memq/recording/code/interpreted.h"
#include "memq/recording/code/stacks.h"
#include "memq/recording/heap/sites.h"
#include "memq/tool/process/fork.h"
#include "memq/tool/process/options.h"
#include "memq/tool/process/stack_traces.h"
#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/guest.h"

// Suppressions are matched this deep at least, since they may have been made with a larger --num-callers.
enum { MATCHED_DEPTH = 64, MAX_DEPTH = 500 };

static bool prints_origins;

static ExeContext *context_of(uint32_t stack) {
    return stack ? error_manager_context(
                       (struct memcheck_stack){.id = stack, .is_for_log = true, .has_interpreted = true})
                 : NULL;
}

static void print(const void *error, ExeContext *where) {
    const struct log_entry *entry = error;
    (void)where;
    if (entry->fault.names) stack_traces_hide_inlined_at(*entry->fault.names);
    messages_print_fault(&entry->fault, entry->shown);
    if (entry->address.tag != Addr_Undescribed)
        VG_(pp_addrinfo_mc)(entry->fault.address, &entry->address, False);
    if (entry->origin.kind && prints_origins)
        messages_print_origin(entry->origin.kind, context_of(entry->origin.stack));
}

static bool is_alike(const void *error, const void *other_error) {
    const struct log_entry *entry = error, *other_entry = other_error;
    const struct fault *fault = &entry->fault, *other = &other_entry->fault;
    return entry->is_suppressed == other_entry->is_suppressed && fault->type == other->type &&
           entry->interpreted_location == other_entry->interpreted_location &&
           (!fault_is_access(fault) || fault->size == other->size) &&
           (!fault->parameter || VG_STREQ(fault->parameter, other->parameter));
}

// An entry begins with its fault, so it can stand for that.
static const struct error_class class = {suppressions_match, suppressions_for, print, is_alike};

// The suppressions that it writes name inlined functions, which Valgrind then has to know.
void log_init(void) {
    stack_traces_init();
    prints_origins = recorder_option("track-origins").number;
    if (options_were_given("--gen-suppressions=???")) core_read_source_places();  // "yes" or "all"
}

static void describe(uint64_t address, AddrInfo *info) {
    const struct described_block *described = blocks_described_near(address);
    struct error_block block = blocks_nearest(address);
    if (described) {
        *info = (AddrInfo){Addr_Block, .Addr.Block = {.block_kind = Block_UserG,
                                                      .block_desc = described->description,
                                                      .block_szB = described->size,
                                                      .rwoffset = address - described->address,
                                                      .allocated_at = context_of(described->stack),
                                                      .freed_at = VG_(null_ExeContext)()}};
    } else if (block.id) {
        *info = (AddrInfo){Addr_Block,
                           .Addr.Block = {.block_kind = block.free_stack ? Block_Freed : Block_Mallocd,
                                          .block_desc = "block",
                                          .block_szB = block.size,
                                          .rwoffset = address - block.address,
                                          .allocated_at = context_of(SITES[block.site].stack),
                                          .freed_at = block.free_stack ? context_of(block.free_stack)
                                                                       : VG_(null_ExeContext)()}};
    } else {
        VG_(describe_addr)(VG_(current_DiEpoch)(), address, info);
    }
}

// Memcheck has string functions of its own, under their public names.
static ExeContext *suppressed_context(const struct fault *fault, Addr *addresses, UInt count) {
    Addr innermost = addresses[0];
    for (const uint64_t *name = fault->names;; name++) {
        addresses[0] = name && *name ? *name : innermost;
        ExeContext *context = error_manager_context_at(addresses, count);
        if (error_manager_suppresses(&class, fault, context)) return context;
        if (!name || !*name) return NULL;
    }
}

static void add_interpreted_frames(struct log_entry *entry, uint32_t stack, Addr innermost) {
    for (uint32_t i = STACKS[stack].depth; i--;)
        if (is_interpreted(&LOCATIONS[STACKS[stack].locations[i]]))
            entry->interpreted_location = STACKS[stack].locations[i];
    if (!entry->interpreted_location) return;
    entry->shown = error_manager_context((struct memcheck_stack){.id = stack,
                                                                 .skipped = entry->fault.type != FAULT_JUMP,
                                                                 .innermost = innermost,
                                                                 .is_for_log = true,
                                                                 .has_interpreted = true});
}

// The stack is unwound as Memcheck would do it, so that its suppressions match frame for frame.
const struct log_entry *log_prepare(const struct fault *fault, uint32_t stack) {
    struct log_entry *entry = VG_(malloc)("memq.errors", sizeof *entry);
    *entry = (struct log_entry){.fault = *fault, .origin = origins_decode(fault->origin)};
    // A forked child would otherwise start its server, and say so, in the middle of the message.
    if (!host_is_spawning()) link_is_up();
    if (fault->parameter) entry->fault.parameter = VG_(strdup)("memq.errors", fault->parameter);
    ThreadId tid = VG_(get_running_tid)();
    uint64_t ip = VG_(get_IP)(tid);
    if (fault->type != FAULT_JUMP) guest_set_register(tid, GUEST_IP, LOCATIONS[fault->location].address);
    static Addr addresses[MAX_DEPTH];
    UInt count =
        VG_(get_StackTrace)(tid, addresses, max_u64(VG_(clo_backtrace_size), MATCHED_DEPTH), NULL, NULL, 0);
    ExeContext *suppressed = suppressed_context(fault, addresses, count);
    entry->is_suppressed = suppressed;
    if (fault->names) addresses[0] = *fault->names;
    entry->where = suppressed ? suppressed
                              : error_manager_context_at(addresses, min_u64(count, VG_(clo_backtrace_size)));
    entry->shown = entry->where;
    if (!suppressed) add_interpreted_frames(entry, stack, addresses[0]);
    if (!suppressed && fault_has_address(fault) && fault->type != FAULT_OVERLAP)
        describe(fault->address, &entry->address);
    // If the access now kills the program, Valgrind will say where.
    if (!fault_is_access(fault) || fault->names) guest_set_register(tid, GUEST_IP, ip);
    return entry;
}

void log_count(const struct log_entry *entry) { error_manager_count(&class, entry, entry->where); }

void log_print_address(uint64_t address) {
    AddrInfo info = {.tag = Addr_Undescribed};
    describe(address, &info);
    VG_(pp_addrinfo_mc)(address, &info, False);
    if (info.tag != Addr_Block) VG_(clear_addrinfo)(&info);
}

void log_print_origin(uint64_t encoded) {
    struct error_origin origin = origins_decode(encoded);
    VG_(printf)
    ("%s%s\n", origin.kind ? " was created by " : "", origin.kind ? messages_origin_name(origin.kind) : "");
    if (origin.stack) VG_(pp_ExeContext)(context_of(origin.stack));
}
