#include "memq/tool/syscall_hooks.h"

#include "memq/analyses/recorder.h"
#include "memq/profile/access.h"
#include "memq/tool/core_private.h"
#include "memq/tool/fork.h"
#include "memq/tool/gate.h"
#include "memq/tool/guest.h"
#include "memq/tool/instrument.h"
#include "memq/tool/lifecycle.h"
#include "memq/tool/memory_hooks.h"
#include "memq/tool/thread_hooks.h"

struct buffer {
    uint64_t address, size;
};

// By ThreadId. Valgrind announces what a write could send; only its result says how much the kernel read.
static struct pending_send {
    XArray *buffers;
    bool is_open;
} * sends;

static bool sends_data(UInt number) {
    return number == __NR_write || number == __NR_pwrite64 || number == __NR_writev ||
           number == __NR_pwritev || number == __NR_pwritev2 || number == __NR_sendto ||
           number == __NR_sendmsg;
}

// By Valgrind's descriptions, such as "write(buf)", "writev(vector[0])" and "socketcall.sendto(msg)".
static bool is_data(const HChar *what) {
    return VG_(strchr)(what, '[') || VG_(strstr)(what, "(buf)") || VG_(strstr)(what, "sendto(msg)");
}

static void record(ThreadId tid, uint64_t address, uint64_t size, enum direction direction) {
    uint32_t point = guest_slot(tid, SLOT_KERNEL_POINT);
    if (!size || !point) return;
    thread_hooks_enter(tid);
    RECORDERS_CALL(on_kernel_access, address, size, point + direction);
    access_record_kernel(address, size, point + direction);
    gate_leave();
}

static void check(ThreadId tid, const HChar *what, Addr address, SizeT size, enum direction direction) {
    if (!size || !*recorders) return;
    thread_hooks_enter(tid);
    RECORDERS_CALL(check_kernel_buffer, what, address, size, direction, guest_slot(tid, SLOT_REQUEST));
    gate_leave();
}

static void before_kernel_write(CorePart part, ThreadId tid, const HChar *what, Addr address, SizeT size) {
    if (part == Vg_CoreSysCall) check(tid, what, address, size, WRITE);
}

static void on_kernel_read(CorePart part, ThreadId tid, const HChar *what, Addr address, SizeT size) {
    if (part != Vg_CoreSysCall) return;
    check(tid, what, address, size, READ);
    if (sends[tid].is_open && is_data(what))
        VG_(addToXA)(sends[tid].buffers, &(struct buffer){address, size});
    else if (guest_can_access(address, size, VKI_PROT_READ))
        record(tid, address, size, READ);
}

static void on_kernel_read_text(CorePart part, ThreadId tid, const HChar *what, Addr address) {
    on_kernel_read(part, tid, what, address, guest_text_length(address, SIZE_MAX) + 1);
}

static void on_kernel_write(CorePart part, ThreadId tid, Addr address, SizeT size) {
    if (part == Vg_CoreSysCall && guest_can_access(address, size, VKI_PROT_NONE))
        record(tid, address, size, WRITE);
}

static void open_send(ThreadId tid, bool is_open) {
    if (!sends) sends = VG_(calloc)("memq.syscalls", VG_N_THREADS, sizeof *sends);
    struct pending_send *send = &sends[tid];
    send->is_open = is_open;
    if (!is_open) return;
    if (!send->buffers)
        send->buffers = VG_(newXA)(VG_(malloc), "memq.syscalls", VG_(free), sizeof(struct buffer));
    VG_(dropTailXA)(send->buffers, VG_(sizeXA)(send->buffers));
}

static void close_send(ThreadId tid, uint64_t sent) {
    for (Word i = 0; sends[tid].is_open && i < VG_(sizeXA)(sends[tid].buffers); i++) {
        const struct buffer *buffer = VG_(indexXA)(sends[tid].buffers, i);
        record(tid, buffer->address, min_u64(buffer->size, sent), READ);
        sent -= min_u64(buffer->size, sent);
    }
    sends[tid].is_open = false;
}

static bool handles_faults(UInt number, const UWord *arguments) {
    int signal = arguments[0];
    return number == __NR_rt_sigaction &&
           (signal == VKI_SIGSEGV || signal == VKI_SIGBUS || signal == VKI_SIGFPE) &&
           guest_can_access(arguments[1], sizeof(Addr), VKI_PROT_READ) &&
           *(const Addr *)arguments[1] > (Addr)VKI_SIG_IGN;
}

static void before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count) {
    (void)count;
    fork_before_syscall(number, arguments);
    open_send(tid, sends_data(number));
    thread_hooks_enter(tid);
    guest_note_syscall(tid, number);
    lifecycle_before_syscall(tid, number, arguments);
    if (handles_faults(number, arguments)) core_keep_faults_precise();
    instrument_revise();
    gate_leave();
}

static void after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count, SysRes result) {
    (void)count;
    fork_after_syscall();
    thread_hooks_enter(tid);
    close_send(tid, sr_isError(result) ? 0 : sr_Res(result));
    lifecycle_after_syscall(number);
    thread_hooks_after_syscall(tid, number, arguments, result);
    if (!sr_isError(result)) memory_hooks_after_syscall(tid, number, arguments, sr_Res(result));
    gate_leave();
}

void syscall_hooks_register(void) {
    VG_(needs_syscall_wrapper)(before_syscall, after_syscall);
    VG_(track_pre_mem_read)(on_kernel_read);
    VG_(track_pre_mem_read_asciiz)(on_kernel_read_text);
    VG_(track_pre_mem_write)(before_kernel_write);
    VG_(track_post_mem_write)(on_kernel_write);
}
