#include "memq/tool/valgrind/guest.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/calls/write/threads.h"
#include "memq/recording/code/code.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/shadow/write/shadow.h"
#include "memq/recording/validity/write/validity.h"
#include "memq/tool/valgrind/core_private.h"

enum { REAL_REGISTERS, FIRST_SHADOW };

static ThreadId exiting_tid;
static bool has_exited;
static uint64_t registers_at_exit[REGISTER_COUNT];

uint64_t guest_slot(ThreadId tid, enum guest_slot slot) {
    uint64_t value;
    VG_(get_shadow_regs_area)
    (tid, (UChar *)&value, FIRST_SHADOW + slot / GUEST_STATE_SIZE, slot % GUEST_STATE_SIZE, sizeof value);
    return value;
}

void guest_set_slot(ThreadId tid, enum guest_slot slot, uint64_t value) {
    VG_(set_shadow_regs_area)
    (tid, FIRST_SHADOW + slot / GUEST_STATE_SIZE, slot % GUEST_STATE_SIZE, sizeof value,
     (const UChar *)&value);
}

static void read_registers(ThreadId tid, uint64_t registers[REGISTER_COUNT]) {
    VG_(get_shadow_regs_area)
    (tid, (UChar *)registers, REAL_REGISTERS, GUEST_REGISTERS, REGISTER_COUNT * sizeof *registers);
}

uint64_t guest_register(ThreadId tid, int offset) {
    uint64_t value;
    VG_(get_shadow_regs_area)(tid, (UChar *)&value, REAL_REGISTERS, offset, sizeof value);
    return value;
}

void guest_set_register(ThreadId tid, int offset, uint64_t value) {
    VG_(set_shadow_regs_area)(tid, REAL_REGISTERS, offset, sizeof value, (const UChar *)&value);
}

uint64_t guest_argument(unsigned index) {
    return guest_register(VG_(get_running_tid)(), guest_argument_offset(index));
}

void guest_set_argument(unsigned index, uint64_t value) {
    guest_set_register(VG_(get_running_tid)(), guest_argument_offset(index), value);
}

uint64_t guest_thread_pointer(ThreadId tid) { return guest_register(tid, GUEST_THREAD_POINTER); }

void guest_publish_registers(ThreadId tid) {
    struct thread *thread = &THREADS[NOW->thread];
    thread->address = core_unalias(VG_(get_IP)(tid));
    thread->pending_call = guest_slot(tid, SLOT_PENDING_CALL);
    if (has_exited) return;  // What runs now is the libraries' clean-up, which Valgrind called.
    read_registers(tid, thread->registers);
    thread->thread_pointer = guest_thread_pointer(tid);
    thread->syscall_function = 0;
    thread->is_in_request = false;
    threads_note_stop();
}

void guest_note_exit_call(void) {
    exiting_tid = VG_(get_running_tid)();
    read_registers(exiting_tid, registers_at_exit);
    for (int i = 0; i < REGISTER_COUNT; i++)
        if (!(PRESERVED_REGISTERS & 1 << i)) registers_at_exit[i] = 0;
}

void guest_note_request(ThreadId tid) {
    THREADS[NOW->thread].address = LOCATIONS[guest_slot(tid, SLOT_REQUEST)].address;
}

void guest_note_syscall(ThreadId tid, UInt number) {
    struct thread *thread = &THREADS[NOW->thread];
    guest_note_request(tid);
    thread->syscall_function = LOCATIONS[guest_slot(tid, SLOT_REQUEST)].function;
    if (number != __NR_exit_group || tid != exiting_tid) return;
    VG_(memcpy)(thread->registers, registers_at_exit, sizeof thread->registers);
    has_exited = true;
}

bool guest_can_access(uint64_t address, uint64_t size, UInt protection) {
    return address + size >= address && VG_(am_is_valid_for_client)(address, size, protection);
}

void guest_note_written(uint64_t address, uint64_t size) {
    shadow_touch(address, address + size, WRITE);
    validity_note_write(address, size);
}

bool guest_store(uint64_t address, const void *bytes, size_t size) {
    if (!guest_can_access(address, size, VKI_PROT_WRITE)) return false;
    VG_(memcpy)((void *)address, bytes, size);
    if (has_byte_states(address_map_resolve(address)->kind)) shadow_touch(address, address + size, WRITE);
    validity_note_write(address, size);
    stack_writes_stamp(address, size);
    return true;
}

// Translations resolve constant addresses to their segment, which is wrong once blocks lie in it.
bool guest_can_hold_block(uint64_t address, uint64_t size) {
    if (!address || !guest_can_access(address, size, VKI_PROT_NONE)) return false;
    struct object *segment = address_map_find(OBJECT_GLOBAL, address);
    if (segment && !(segment->flags & OBJECT_IS_HOST)) {
        segment->flags |= OBJECT_IS_HOST;
        core_outdate_translations();
    }
    return true;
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
