#include "memq/analyses/errors/memory/address_space.h"

#include "memq/process/gate.h"
#include "memq/recording/validity/write/validity.h"
#include "memq/tool/valgrind/valgrind.h"

static void set(uint64_t address, uint64_t size, enum validity_state state) {
    gate_enter();
    validity_set(address, address + size, state);
    gate_leave();
}

void address_space_set(uint64_t address, uint64_t size, bool is_accessible) {
    set(address, size, is_accessible ? BYTE_DEFINED : BYTE_INACCESSIBLE);
}

static void on_map(Addr address, SizeT size, Bool readable, Bool writable, Bool executable, ULong debug) {
    (void)debug;
    address_space_set(address, size, readable || writable || executable);
}

// Taking access away changes nothing, since the contents are still there when it comes back.
static void on_protect(Addr address, SizeT size, Bool readable, Bool writable, Bool executable) {
    if (!readable && !writable && !executable) return;
    gate_enter();
    validity_replace(address, address + size, 1 << BYTE_INACCESSIBLE, BYTE_DEFINED);
    gate_leave();
}

static void on_move(Addr from, Addr to, SizeT size) {
    gate_enter();
    validity_copy(to, from, size);
    gate_leave();
}

static void on_break_raised(Addr address, SizeT size, ThreadId tid) {
    (void)tid, set(address, size, BYTE_DEFINED);
}
static void on_unmap(Addr address, SizeT size) { set(address, size, BYTE_INACCESSIBLE); }
static void on_signal_frame_left(Addr address, SizeT size) { set(address, size, BYTE_UNDEFINED); }

void address_space_follow(void) {
    VG_(track_new_mem_mmap)(on_map);
    VG_(track_change_mem_mprotect)(on_protect);
    VG_(track_copy_mem_remap)(on_move);
    VG_(track_new_mem_brk)(on_break_raised);
    VG_(track_die_mem_brk)(on_unmap);
    VG_(track_die_mem_munmap)(on_unmap);
    VG_(track_die_mem_stack_signal)(on_signal_frame_left);
}
