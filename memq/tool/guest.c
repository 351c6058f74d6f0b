#include "memq/tool/guest.h"

enum { REAL_REGISTERS, FIRST_SHADOW };

uint64_t guest_slot(ThreadId tid, enum guest_slot slot) {
    uint64_t value;
    VG_(get_shadow_regs_area)(tid, (UChar *)&value, FIRST_SHADOW, slot, sizeof value);
    return value;
}

void guest_set_slot(ThreadId tid, enum guest_slot slot, uint64_t value) {
    VG_(set_shadow_regs_area)(tid, FIRST_SHADOW, slot, sizeof value, (const UChar *)&value);
}

void guest_publish_registers(ThreadId tid) {
    struct thread *thread = &THREADS[PROFILE->threads.running];
    VG_(get_shadow_regs_area)
    (tid, (UChar *)thread->registers, REAL_REGISTERS, GUEST_REGISTERS, sizeof thread->registers);
    threads_note_stop();
}

bool guest_can_access(uint64_t address, uint64_t size, UInt protection) {
    return address + size >= address && VG_(am_is_valid_for_client)(address, size, protection);
}

// A frame's unused slots keep what dead frames left there, so a pointer that `main` lost would live on in the
// frames of `exit`, and hide the leak. The frames that a leak scan meets are nearly all of rare calls, so
// those start on zeros. Lazy binding or a signal may overwrite as much, so no program can mind.
void calls_host_note_rare_call(uint64_t call_address, uint64_t sp) {
    enum { WIPED = 2048, LONGEST_INSTRUCTION = 15 };
    uint64_t start = max_u64(sp - WIPED, THREADS[PROFILE->threads.running].stack_start);
    if (start >= sp) return;
    if (!guest_can_access(start, sp + sizeof sp - start, VKI_PROT_WRITE))
        start = round_down(sp, VKI_PAGE_SIZE);
    if (!guest_can_access(start, sp + sizeof sp - start, VKI_PROT_WRITE)) return;
    bool has_just_called = *(const uint64_t *)sp - call_address <= LONGEST_INSTRUCTION;
    if (has_just_called) amd64_zero((void *)start, sp - start);
}

size_t guest_text_length(uint64_t address, size_t limit) {
    size_t length = 0;
    for (; length < limit; length++) {
        bool is_new_page = !length || (address + length) % VKI_PAGE_SIZE == 0;
        if (is_new_page && !guest_can_access(address + length, 1, VKI_PROT_READ)) break;
        if (!((const char *)address)[length]) break;
    }
    return length;
}
