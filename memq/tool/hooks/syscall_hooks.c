#include "memq/tool/hooks/syscall_hooks.h"

#include "memq/process/gate.h"
#include "memq/recording/accesses/write/record.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/hooks/exit_hooks.h"
#include "memq/tool/hooks/memory_hooks.h"
#include "memq/tool/hooks/thread_hooks.h"
#include "memq/tool/instrument/instrument.h"
#include "memq/tool/process/fork.h"
#include "memq/tool/process/privileges.h"
#include "memq/tool/traces/tracing.h"
#include "memq/tool/traces/watchpoints.h"
#include "memq/tool/traces/writes.h"
#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/guest.h"

#define EVERY_BUFFER UINT64_MAX

struct buffer {
    uint64_t address, size;
    enum direction direction;
};

// By ThreadId. For some system calls Valgrind announces whole buffers, and only the result says how much of
// them the kernel read or wrote.
static struct transfer {
    XArray *buffers;  // those held back
    bool is_send;
    uint64_t destination;        // the buffer that the result measures, EVERY_BUFFER or 0
    uint64_t unread, unwritten;  // where Valgrind announces an access that the kernel does not make, or 0
} * transfers;

static bool sends_data(UInt number) {
    return number == __NR_write || number == __NR_pwrite64 || number == __NR_writev ||
           number == __NR_pwritev || number == __NR_pwritev2 || number == __NR_sendto ||
           number == __NR_sendmsg || number == __NR_sendmmsg || number == __NR_vmsplice ||
           number == __NR_process_vm_writev;
}

// By Valgrind's descriptions, such as "write(buf)", "writev(vector[0])" and "socketcall.sendto(msg)".
static bool is_data(const HChar *what) {
    return VG_(strstr)(what, "vector[") || VG_(strstr)(what, "iov[") || VG_(strstr)(what, "(buf)") ||
           VG_(strstr)(what, "lvec[") || VG_(strstr)(what, "sendto(msg)");
}

static uint64_t destination_of(UInt number, const UWord *arguments) {
    switch (number) {
    case __NR_getrandom: return arguments[0];
    case __NR_recvfrom: return arguments[1];
    case __NR_sched_getaffinity: return arguments[2];
    case __NR_vmsplice: return EVERY_BUFFER;  // It goes either way.
    default: return 0;
    }
}

static uint64_t bytes_moved(UInt number, const UWord *arguments, SysRes result) {
    if (sr_isError(result)) return 0;
    if (number != __NR_sendmmsg) return sr_Res(result);
    uint64_t bytes = 0;
    for (UWord i = 0; i < sr_Res(result); i++) bytes += ((const struct vki_mmsghdr *)arguments[1])[i].msg_len;
    return bytes;
}

static void record(ThreadId tid, uint64_t address, uint64_t size, enum direction direction) {
    uint32_t access_site = guest_slot(tid, SLOT_KERNEL_ACCESS_SITE);
    if (!size || !access_site) return;
    thread_hooks_enter(tid);
    ANALYSES_CALL_EACH(analyses_awake(), on_kernel_access, address, size, access_site + direction);
    access_record_kernel(address, size, access_site + direction);
    if (direction == WRITE && (tracing_is_on || watchpoints_exist())) writes_after_buffer(tid, address, size);
    gate_leave();
}

static void check(ThreadId tid, const HChar *what, Addr address, SizeT size, enum direction direction) {
    if (!size || !*analyses_on) return;
    thread_hooks_enter(tid);
    ANALYSES_CALL(check_kernel_buffer, what, address, size, direction, guest_slot(tid, SLOT_REQUEST));
    gate_leave();
}

static void before_kernel_write(CorePart part, ThreadId tid, const HChar *what, Addr address, SizeT size) {
    if (part == Vg_CoreSysCall) check(tid, what, address, size, WRITE);
    if (!tracing_is_on) return;
    thread_hooks_enter(tid);
    writes_before_buffer(tid, address, size);
    gate_leave();
}

static void on_kernel_read(CorePart part, ThreadId tid, const HChar *what, Addr address, SizeT size) {
    if (part == Vg_CoreTranslate && *analyses_on) {
        thread_hooks_enter(tid);
        ANALYSES_CALL(check_jump_target, address);
        gate_leave();
    }
    if (part != Vg_CoreSysCall) return;
    check(tid, what, address, size, READ);
    if (transfers[tid].is_send && is_data(what))
        VG_(addToXA)(transfers[tid].buffers, &(struct buffer){address, size, READ});
    else if (address != transfers[tid].unread && guest_can_access(address, size, VKI_PROT_READ))
        record(tid, address, size, READ);
}

static void on_kernel_read_text(CorePart part, ThreadId tid, const HChar *what, Addr address) {
    on_kernel_read(part, tid, what, address, guest_text_length(address, SIZE_MAX) + 1);
}

static void on_kernel_write(CorePart part, ThreadId tid, Addr address, SizeT size) {
    if (*analyses_on) {
        gate_enter();
        ANALYSES_CALL(on_memory_written, address, size);
        gate_leave();
    }
    if (part == Vg_CoreSignal && tracing_is_on) {
        thread_hooks_enter(tid);
        writes_after_buffer(tid, address, size);
        writes_forget_buffers(tid);
        gate_leave();
    }
    if (part != Vg_CoreSysCall || !guest_can_access(address, size, VKI_PROT_NONE)) return;
    if (address == transfers[tid].destination || transfers[tid].destination == EVERY_BUFFER)
        VG_(addToXA)(transfers[tid].buffers, &(struct buffer){address, size, WRITE});
    else if (address != transfers[tid].unwritten)
        record(tid, address, size, WRITE);
}

static void note_futex(struct transfer *transfer, uint64_t word, UWord operation) {
    operation &= ~(VKI_FUTEX_PRIVATE_FLAG | VKI_FUTEX_CLOCK_REALTIME);
    if (operation == VKI_FUTEX_WAKE || operation == VKI_FUTEX_WAKE_BITSET) transfer->unread = word;
    if (transfer->unread || operation == VKI_FUTEX_WAIT || operation == VKI_FUTEX_WAIT_BITSET)
        transfer->unwritten = word;
}

static void open_transfer(ThreadId tid, UInt number, const UWord *arguments) {
    if (!transfers) transfers = VG_(calloc)("memq.syscalls", VG_N_THREADS, sizeof *transfers);
    XArray *buffers = transfers[tid].buffers;
    if (!buffers) buffers = VG_(newXA)(VG_(malloc), "memq.syscalls", VG_(free), sizeof(struct buffer));
    VG_(dropTailXA)(buffers, VG_(sizeXA)(buffers));
    transfers[tid] = (struct transfer){
        .buffers = buffers, .is_send = sends_data(number), .destination = destination_of(number, arguments)};
    if (number == __NR_futex) note_futex(&transfers[tid], arguments[0], arguments[1]);
}

static void close_transfer(ThreadId tid, uint64_t moved) {
    const struct transfer *transfer = &transfers[tid];
    for (Word i = 0; i < VG_(sizeXA)(transfer->buffers); i++) {
        const struct buffer *buffer = VG_(indexXA)(transfer->buffers, i);
        record(tid, buffer->address, min_u64(buffer->size, moved), buffer->direction);
        moved -= min_u64(buffer->size, moved);
    }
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
    privileges_before_syscall(number, arguments);
    open_transfer(tid, number, arguments);
    thread_hooks_enter(tid);
    guest_note_syscall(tid, number);
    writes_forget_buffers(tid);
    exit_hooks_before_syscall(tid, number, arguments);
    if (handles_faults(number, arguments)) core_keep_faults_precise();
    instrument_revise();
    gate_leave();
}

static void after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count, SysRes result) {
    (void)count;
    fork_after_syscall();
    privileges_after_syscall(number);
    thread_hooks_enter(tid);
    close_transfer(tid, bytes_moved(number, arguments, result));
    writes_forget_buffers(tid);
    exit_hooks_after_syscall(number);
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
