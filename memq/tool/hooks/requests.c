#include "memq/tool/hooks/requests.h"

#include "memq/memq.h"
#include "memq/process/gate.h"
#include "memq/process/link.h"
#include "memq/recording/accesses/write/accounting.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/write/objects.h"
#include "memq/recording/heap/write/pools.h"
#include "memq/recording/heap/write/timeline.h"
#include "memq/recording/run/threads.h"
#include "memq/tool/analysis/counting.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/hooks/debugger.h"
#include "memq/tool/hooks/thread_hooks.h"
#include "memq/tool/instrument/instrument.h"
#include "memq/tool/process/interrupts.h"
#include "memq/tool/traces/targets.h"
#include "memq/tool/valgrind/guest.h"
#include "memq/tool/valgrind/kernel.h"

#include <memcheck.h>

enum { MAX_NAME = 1024, MAX_SQL = 1 << 20 };

static const char *name_at(uint64_t text) {
    return objects_intern((const char *)text, guest_text_length(text, MAX_NAME));
}

static void set_name(uint64_t address, uint64_t text) {
    struct object *object = address_map_innermost(address);
    if (object) object_extras(object)->name = name_at(text);
}

static void set_type(uint64_t address, uint64_t text) {
    const struct object *object = address_map_innermost(address);
    if (!object || !is_real_site(object->site_id)) return;
    const char *type = name_at(text);
    if (type == SITES[object->site_id].type) return;
    SITES[object->site_id].type = type;
    targets_forget_site(object->site_id);
    ANALYSES_CALL(on_site_typed, object->site_id);
}

static void begin_phase(uint64_t text) {
    accounting_charge();
    timeline_begin_phase(name_at(text), NOW->clock, &ACCOUNTING->charged);
}

// The server has a directory of its own, so it is given the whole path.
static void save(uint64_t text) {
    static HChar path[2 * VKI_PATH_MAX];
    size_t length = guest_text_length(text, VKI_PATH_MAX - 1), start = 0;
    if (length && *(const char *)text != '/' && system_call(getcwd, path, VKI_PATH_MAX) > 0) {
        start = VG_(strlen)(path);
        path[start++] = '/';
    }
    VG_(memcpy)(path + start, (const void *)text, length);
    VG_(free)(link_ask_aloud((struct link_request){.verb = LINK_SAVE, .size = start + length}, path).body);
}

static bool query(uint64_t sql, uint64_t value) {
    if (!guest_can_access(value, sizeof(int64_t), VKI_PROT_WRITE)) return false;
    struct link_request request = {.verb = LINK_QUERY, .size = guest_text_length(sql, MAX_SQL + 1)};
    struct link_reply reply = link_ask_aloud(request, (const char *)sql);
    VG_(free)(reply.body);
    if (reply.succeeded) *(int64_t *)value = reply.value;
    if (reply.succeeded) ANALYSES_CALL(on_memory_written, value, sizeof reply.value);
    return reply.succeeded;
}

static bool handle_own(const UWord *words, UWord *result) {
    THREADS[NOW->thread].is_in_request =
        words[0] == MEMQ_REQUEST_SAVE_ || words[0] == MEMQ_REQUEST_PAUSE_ || words[0] == MEMQ_REQUEST_QUERY_;
    switch (words[0]) {
    case MEMQ_REQUEST_NAME_: set_name(words[1], words[2]); break;
    case MEMQ_REQUEST_TYPE_: set_type(words[1], words[2]); break;
    case MEMQ_REQUEST_PHASE_: begin_phase(words[1]); break;
    case MEMQ_REQUEST_SAVE_: save(words[1]); break;
    case MEMQ_REQUEST_PAUSE_: gate_pause("by MEMQ_PAUSE"); break;
    case MEMQ_REQUEST_COUNTING_: counting_request(words[1]); break;
    case MEMQ_REQUEST_QUERY_: *result = !query(words[1], words[2]); break;
    default: return false;
    }
    return true;
}

static void allocate(uint64_t pool, uint64_t address, uint64_t size, bool is_zeroed, uint32_t location) {
    if (guest_can_hold_block(address, size))
        pools_allocate(event_at(location), pool, address, size, is_zeroed);
}

static void move(uint64_t pool, uint64_t address, uint64_t new_address, uint64_t size, uint32_t location) {
    if (guest_can_hold_block(new_address, size))
        pools_move(event_at(location), pool, address, new_address, size);
}

static unsigned pool_flags(bool is_zeroed, UWord flags) {
    return (is_zeroed ? POOL_IS_ZEROED : 0) | (flags & VALGRIND_MEMPOOL_AUTO_FREE ? 0 : POOL_SPARES_NESTED);
}

static bool handle_pool(const UWord *words, uint32_t location, UWord *result) {
    switch (words[0]) {
    case VG_USERREQ__MALLOCLIKE_BLOCK: allocate(POOL_NONE, words[1], words[2], words[4], location); break;
    case VG_USERREQ__RESIZEINPLACE_BLOCK: move(POOL_NONE, words[1], words[1], words[3], location); break;
    case VG_USERREQ__FREELIKE_BLOCK: pools_free(event_now(), POOL_NONE, words[1]); break;
    case VG_USERREQ__CREATE_MEMPOOL: pools_create(words[1], pool_flags(words[3], words[4])); break;
    case VG_USERREQ__DESTROY_MEMPOOL: pools_destroy(event_now(), words[1]); break;
    case VG_USERREQ__MOVE_MEMPOOL: pools_rename(event_now(), words[1], words[2]); break;
    case VG_USERREQ__MEMPOOL_EXISTS: *result = pools_exists(words[1]); break;
    case VG_USERREQ__MEMPOOL_ALLOC: allocate(words[1], words[2], words[3], false, location); break;
    case VG_USERREQ__MEMPOOL_FREE: pools_free(event_now(), words[1], words[2]); break;
    case VG_USERREQ__MEMPOOL_CHANGE: move(words[1], words[2], words[3], words[4], location); break;
    case VG_USERREQ__MEMPOOL_TRIM:
        pools_trim(event_at(location), words[1], words[2], words[2] + words[3]);
        break;
    case VG_USERREQ__MAKE_MEM_UNDEFINED:
    case VG_USERREQ__MAKE_MEM_DEFINED: pools_reclaim(words[1], words[1] + words[2]); return false;
    default: return false;
    }
    return true;
}

static bool run_monitor_command(const char *command) {
    bool is_handled = debugger_run_monitor_command(command);
    gate_enter();
    thread_hooks_publish_registers();
    for (const struct analysis_hooks **each = analyses_on; *each; each++)
        if ((*each)->on_monitor_command) is_handled |= (*each)->on_monitor_command(command);
    gate_leave();
    return is_handled;
}

Bool requests_handle(ThreadId tid, UWord *words, UWord *result) {
    if (words[0] == VG_USERREQ__GDB_MONITOR_COMMAND)
        return *result = run_monitor_command((const char *)words[1]);
    thread_hooks_enter(tid);
    guest_note_request(tid);
    *result = 0;
    bool is_handled = false;
    for (const struct analysis_hooks **each = analyses_on; *each; each++)
        if ((*each)->on_request) is_handled |= (*each)->on_request(words, result);
    is_handled |= handle_own(words, result) || handle_pool(words, guest_slot(tid, SLOT_REQUEST), result);
    instrument_revise();
    gate_leave();
    return is_handled;
}
