#include "memq/analyses/errors/checks/kernel.h"

#include "memq/analyses/errors/memory/bounds.h"
#include "memq/analyses/errors/memory/origins.h"
#include "memq/analyses/errors/memory/registers.h"
#include "memq/analyses/errors/report/report.h"
#include "memq/process/gate.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/validity/validity.h"
#include "memq/tool/hooks/thread_hooks.h"

uint64_t check_accessible(struct fault fault, uint64_t start, uint64_t end) {
    fault.address = bounds_accessible_end(start, end);
    fault.size = end - fault.address;
    if (start == UINT64_MAX) fault.size = 1;
    if (fault.size && !bounds_is_ignored(fault.address)) report_fault(&fault);
    return fault.address;
}

uint64_t check_defined(struct fault fault, uint64_t start, uint64_t end) {
    fault.address = validity_skip(start, end, BYTE_DEFINED);
    if (fault.address == end) return end;
    fault.size = validity_run_end(fault.address, end) - fault.address;
    fault.origin = origins_at(fault.address);
    report_fault(&fault);
    return fault.address;
}

void kernel_check_buffer(const HChar *parameter, uint64_t address, uint64_t size, enum direction direction,
                         uint32_t location) {
    uint64_t end = bounds_end(address, size), valid_end = bounds_accessible_end(address, end);
    struct fault fault = {FAULT_KERNEL_BUFFER, location, .parameter = parameter};
    if (direction == READ && check_defined(fault, address, valid_end) < valid_end) return;
    fault.type = direction == READ ? FAULT_KERNEL_READ : FAULT_KERNEL_WRITE;
    check_accessible(fault, valid_end, end);
}

static void on_argument(CorePart part, ThreadId tid, const HChar *parameter, PtrdiffT offset, SizeT size) {
    struct fault fault = {FAULT_KERNEL_ARGUMENT, .parameter = parameter};
    if (part != Vg_CoreSysCall || !registers_find_undefined(tid, offset, size, &fault.origin)) return;
    thread_hooks_enter(tid);
    fault.location = guest_slot(tid, SLOT_REQUEST);
    report_fault(&fault);
    gate_leave();
}

static void on_call_returned(ThreadId tid, PtrdiffT offset, SizeT size, Addr function) {
    (void)function;
    registers_define(tid, offset, size);
}

void kernel_check_arguments(void) {
    VG_(track_pre_reg_read)(on_argument);
    VG_(track_post_reg_write_clientcall_return)(on_call_returned);
}

// A return leaves no trace of where it was, so that goes by the function that it would have returned to.
void kernel_check_jump(uint64_t address) {
    if (validity_state_at(address) != BYTE_INACCESSIBLE) return;
    uint32_t location = guest_slot(VG_(get_running_tid)(), SLOT_PENDING_CALL);
    const struct edge *edge = CALLS->top->edge;
    if (!location && edge) location = code_location(edge->callee->address, edge->callee - FUNCTIONS, false);
    if (location) report_fault(&(struct fault){FAULT_JUMP, location, address, .size = 1});
}
