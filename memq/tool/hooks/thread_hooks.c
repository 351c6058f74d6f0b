#include "memq/tool/hooks/thread_hooks.h"

#include "memq/process/gate.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/calls/write/calls.h"
#include "memq/recording/calls/write/contexts.h"
#include "memq/recording/calls/write/switches.h"
#include "memq/recording/calls/write/threads.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/run/run.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/run/write/run.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/tool/analysis/counting.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/code/modules.h"
#include "memq/tool/hooks/debugger.h"
#include "memq/tool/instrument/fallback.h"
#include "memq/tool/instrument/instrument.h"
#include "memq/tool/instrument/transfers.h"
#include "memq/tool/pools/pool_calls.h"
#include "memq/tool/process/fork.h"
#include "memq/tool/process/interrupts.h"
#include "memq/tool/process/options.h"
#include "memq/tool/traces/tracing.h"
#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/error_manager.h"
#include "memq/tool/valgrind/guest.h"

// By Valgrind's ThreadId, which it reuses.
static struct hooked_thread {
    uint32_t id;
    int kernel_tid;  // 0 if its creation failed
    ThreadId newest_child;
    bool is_exiting;
    bool awaits_handler, enters_handler;
    struct interruption interruption;
    uint64_t interrupted_ip;
    int name_fd, named_tid;  // while it has another thread's /proc/self/task/N/comm open
} * hooked;

static unsigned live_count;
static bool is_in_program;  // The clock is in the running thread's slot.

void thread_hooks_enter(ThreadId tid) {
    gate_enter();
    threads_switch(hooked[tid].id);
    if (is_in_program) return;
    counting_review();
    if (CALLS->running) tracing_review();
}

void thread_hooks_publish_registers(void) {
    if (is_in_program) guest_publish_registers(VG_(get_running_tid)());
}

static void set_name(uint32_t id, uint64_t text, size_t limit) {
    char name[THREAD_NAME_SIZE] = "";
    VG_(memcpy)(name, (const void *)text, guest_text_length(text, min_u64(limit, sizeof name - 1)));
    VG_(memcpy)(THREADS[id].name, name, sizeof name);
}

static void on_create(ThreadId parent, ThreadId child) {
    gate_enter();
    if (!hooked) hooked = VG_(calloc)("memq.threads", VG_N_THREADS, sizeof *hooked);
    hooked[child] = (struct hooked_thread){.id = parent == VG_INVALID_THREADID ? MAIN_THREAD
                                                                               : run_add_thread(NOW->clock)};
    hooked[parent].newest_child = child;
    live_count++;
    if (parent == VG_INVALID_THREADID)
        VG_(strncpy)(THREADS[MAIN_THREAD].name, VG_(basename)(VG_(args_the_exename)), THREAD_NAME_SIZE - 1);
    gate_leave();
}

// A block may start with a guard page, but not with code or constants.
static bool may_start_stack(uint64_t start, uint64_t sp) {
    return start && start < sp && guest_can_access(start, sp - start, VKI_PROT_NONE) &&
           guest_can_access(start, 1, VKI_PROT_READ) == guest_can_access(start, 1, VKI_PROT_WRITE);
}

// clone is told only where a stack ends, and the program may have carved it out of something larger. glibc
// puts the thread's descriptor at the top of the block, with the block's start and size in it. Their offset
// changes with the version, so this looks for two words that fit. Others can by chance, but those come
// earlier. Returns an empty span without any.
static struct span recorded_stack_block(ThreadId tid, uint64_t sp) {
    enum { MAX_DESCRIPTOR = 4096, MAX_ALIGNMENT_GAP = 1 << 16 };
    uint64_t descriptor = guest_thread_pointer(tid);
    struct span found = {0};
    for (uint64_t at = descriptor; descriptor > sp && at < descriptor + MAX_DESCRIPTOR; at += sizeof at) {
        if (!guest_can_access(at, 2 * sizeof at, VKI_PROT_READ)) break;
        uint64_t start = ((const uint64_t *)at)[0], end = start + ((const uint64_t *)at)[1];
        if (end > at && end <= descriptor + MAX_DESCRIPTOR + MAX_ALIGNMENT_GAP && may_start_stack(start, sp))
            found = (struct span){round_up(start, GRANULE), end};
    }
    return found;
}

static void on_first_instruction(ThreadId tid) {
    thread_hooks_enter(tid);
    hooked[tid].kernel_tid = VG_(gettid)();
    guest_set_slot(tid, SLOT_PENDING_CALL, 0);
    guest_set_slot(tid, SLOT_OBSERVED_SP, 0);
    uint64_t sp = VG_(get_SP)(tid), end = VG_(thread_get_stack_max)(tid) + 1;
    uint64_t start = end - VG_(thread_get_stack_size)(tid);
    if (hooked[tid].id == MAIN_THREAD) {
        threads_start(sp, start, end, false);
        ANALYSES_CALL(on_thread_start);
        if (options.pauses_at_start) gate_pause("at the start");
    } else {
        struct span block = recorded_stack_block(tid, sp);
        if (!block.start) RUN->notices |= NOTICE_STACK_GUESSED;
        // Above the first stack pointer lie the thread's descriptor and its thread-local variables.
        threads_start(sp, block.start ? block.start : start, round_up(sp + 1, 2 * GRANULE), block.start);
        THREADS[hooked[tid].id].block_end = block.end;
        ANALYSES_CALL(on_thread_start);
        guest_publish_registers(tid);
        calls_begin_inside(&FUNCTIONS[modules_code_at(VG_(get_IP)(tid), false).function]);
    }
    gate_leave();
}

// Threads that end with the process stay, since what they hold is not leaked.
static void on_exit(ThreadId tid) {
    if (!hooked[tid].is_exiting && hooked[tid].kernel_tid) return;
    if (!hooked[tid].is_exiting) live_count--;
    gate_enter();
    threads_end(hooked[tid].id);
    hooked[tid].id = 0;
    gate_leave();
}

void thread_hooks_keep_only(ThreadId tid) {
    live_count = 1;
    hooked[tid].kernel_tid = VG_(gettid)();
    for (ThreadId other = 1; other < VG_N_THREADS; other++) {
        if (other == tid || !hooked[other].id) continue;
        THREADS[hooked[other].id].is_parents = true;
        threads_end(hooked[other].id);
        hooked[other].id = 0;
    }
}

// Valgrind has chosen the first translation already. If that is outdated, the time slice ends before it runs.
static void on_start_running(ThreadId tid, ULong blocks_run) {
    (void)blocks_run;
    unsigned discard_count = core_discard_count();
    thread_hooks_enter(tid);
    debugger_review();
    core_discard_outdated_translations();
    if (core_discard_count() != discard_count && !transfers_call_original)
        guest_set_register(tid, GUEST_BLOCKS_LEFT, 0);
    transfers_call_original = false;
    guest_set_slot(tid, SLOT_CLOCK, NOW->clock);
    is_in_program = true;
    if (hooked[tid].enters_handler)
        error_manager_note_signal(hooked[tid].interruption.location, VG_(get_IP)(tid),
                                  *(const uint64_t *)VG_(get_SP)(tid));
    hooked[tid].enters_handler = false;
    pool_calls_resume();
    ANALYSES_CALL(on_resume);
}

static void suspend(ThreadId tid) {
    NOW->clock = guest_slot(tid, SLOT_CLOCK);
    contexts_sample(NOW->clock);
    guest_publish_registers(tid);
    ANALYSES_CALL(on_suspend);
}

static void on_stop_running(ThreadId tid, ULong blocks_run) {
    (void)blocks_run;
    is_in_program = false;
    suspend(tid);
    if (RUN->notices & NOTICE_COUNTING_WAS_OFF) instrument_revise();  // It may make no system call for long.
    gate_leave();
    fork_after_running();
}

// Valgrind delivers a fault's signal before it says that the program's code has stopped.
static void on_signal(ThreadId tid, Int number, Bool on_alternate_stack) {
    (void)number, (void)on_alternate_stack;
    if (is_in_program) NOW->clock = guest_slot(tid, SLOT_CLOCK);
    if (VG_(get_IP)(tid) & CORE_ALIAS) {
        thread_hooks_enter(tid);
        fallback_cancel(tid);
        gate_leave();
    }
    hooked[tid].awaits_handler = true;
    hooked[tid].interruption =
        (struct interruption){.sp = VG_(get_SP)(tid), .pending = guest_slot(tid, SLOT_PENDING_CALL)};
    hooked[tid].interrupted_ip = VG_(get_IP)(tid);
    guest_set_slot(tid, SLOT_PENDING_CALL, 0);
}

static void on_signal_frame(Addr start, SizeT size, ThreadId tid) {
    hooked[tid].interruption.frame_end = start + size;
}

// Between a call and its callee's entry, the program still counts as being at the call.
static uint32_t interrupted_location(const struct hooked_thread *thread) {
    uint32_t pending = thread->interruption.pending;
    const struct edge *edge = CALLS->top->edge;
    return pending || !edge ? pending
                            : code_location(thread->interrupted_ip, edge->callee - FUNCTIONS, false);
}

// The handler's stack is known only once Valgrind has built its frame.
static void on_register_write(CorePart part, ThreadId tid, PtrdiffT offset, SizeT size) {
    ANALYSES_CALL(on_registers_written, tid, offset, size);
    if (part != Vg_CoreSignal || offset != GUEST_SP || !hooked[tid].awaits_handler) return;
    hooked[tid].awaits_handler = false;
    hooked[tid].enters_handler = guest_can_access(VG_(get_SP)(tid), sizeof(uint64_t), VKI_PROT_READ);
    thread_hooks_enter(tid);
    hooked[tid].interruption.location = interrupted_location(&hooked[tid]);
    switches_signal_delivered(hooked[tid].interruption, VG_(get_SP)(tid));
    gate_leave();
}

static void on_signal_return(ThreadId tid, Int number) {
    (void)number;
    thread_hooks_enter(tid);
    guest_set_slot(tid, SLOT_PENDING_CALL, switches_signal_returned(VG_(get_SP)(tid)));
    gate_leave();
}

bool thread_hooks_exit_is_last(ThreadId tid) {
    hooked[tid].is_exiting = --live_count > 0;
    return !hooked[tid].is_exiting;
}

uint32_t thread_hooks_find(int kernel_tid) {
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++)
        if (hooked[tid].id && hooked[tid].kernel_tid == kernel_tid) return hooked[tid].id;
    return 0;
}

// pthread_setname_np names another thread by writing to this file.
static int thread_named_by(const HChar *path) {
    static const HChar prefix[] = "/proc/self/task/";
    if (!VG_STREQN(sizeof prefix - 1, path, prefix)) return 0;
    HChar *rest;
    int kernel_tid = VG_(strtoll10)(path + sizeof prefix - 1, &rest);
    return VG_STREQ(rest, "/comm") ? kernel_tid : 0;
}

void thread_hooks_after_syscall(ThreadId tid, UInt number, const UWord *arguments, SysRes result) {
    struct hooked_thread *thread = &hooked[tid];
    if (sr_isError(result)) return;
    if (number == __NR_prctl && arguments[0] == VKI_PR_SET_NAME) {
        set_name(thread->id, arguments[1], THREAD_NAME_SIZE);
    } else if (number == __NR_openat) {
        thread->named_tid = thread_named_by((const HChar *)arguments[1]);
        thread->name_fd = sr_Res(result);
    } else if (number == __NR_write && thread->named_tid && (int)arguments[0] == thread->name_fd) {
        uint32_t named = thread_hooks_find(thread->named_tid);
        if (named) set_name(named, arguments[1], arguments[2]);
    } else if (number == __NR_close) {
        thread->named_tid = 0;
    } else if (number == __NR_clone && arguments[0] & VKI_CLONE_THREAD) {
        hooked[thread->newest_child].kernel_tid = sr_Res(result);  // It may be named before it starts.
    }
}

static bool runs_program(void) { return is_in_program; }

static void review_traces(void) {
    if (CALLS->running) tracing_review();
    core_discard_outdated_translations();
}

void thread_hooks_init(void) {
    static const struct debugger_host host = {runs_program, suspend, review_traces};
    debugger_init(&host);
}

void thread_hooks_register(void) {
    VG_(track_pre_thread_ll_create)(on_create);
    VG_(track_pre_thread_first_insn)(on_first_instruction);
    VG_(track_pre_thread_ll_exit)(on_exit);
    VG_(track_start_client_code)(on_start_running);
    VG_(track_stop_client_code)(on_stop_running);
    VG_(track_pre_deliver_signal)(on_signal);
    VG_(track_new_mem_stack_signal)(on_signal_frame);
    VG_(track_post_reg_write)(on_register_write);
    VG_(track_post_deliver_signal)(on_signal_return);
}
