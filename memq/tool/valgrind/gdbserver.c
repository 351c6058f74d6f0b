#include "memq/tool/valgrind/gdbserver.h"

#include "memq/tool/valgrind/core_private.h"

extern enum { Vg_VgdbNo, Vg_VgdbYes, Vg_VgdbFull } VG_(clo_vgdb);
extern const HChar *VG_(clo_vgdb_prefix);
extern Bool VG_(gdbserver_activity)(ThreadId tid);
extern Bool VG_(is_valid_tid)(ThreadId tid);
extern void VG_(force_vgdb_poll)(void);
extern Bool remote_connected(void);

static void (*serve_stop)(void (*talk_to_gdb)(void));

void gdbserver_turn_off(void) { VG_(clo_vgdb) = Vg_VgdbNo; }

bool gdbserver_is_on(void) { return VG_(clo_vgdb) != Vg_VgdbNo; }

// The scheduler goes on polling once it has begun.
void gdbserver_open(ThreadId tid) {
    if (gdbserver_is_on()) return;
    VG_(clo_vgdb) = Vg_VgdbYes;
    VG_(gdbserver_activity)(tid);
    VG_(force_vgdb_poll)();
}

const char *gdbserver_prefix(void) { return VG_(clo_vgdb_prefix); }

bool gdbserver_has_thread(ThreadId tid) { return VG_(is_valid_tid)(tid); }

bool gdbserver_is_called(ThreadId tid) { return gdbserver_is_on() && VG_(gdbserver_activity)(tid); }

bool gdbserver_is_connected(void) { return remote_connected(); }

void gdbserver_surround(void (*serve)(void (*talk_to_gdb)(void))) { serve_stop = serve; }

void __real_server_main(void);

void __wrap_server_main(void) { serve_stop(__real_server_main); }

void gdbserver_stop_anywhere(bool is_needed) {
    static bool has_raised;
    if (is_needed == has_raised || (is_needed && VG_(clo_vgdb) != Vg_VgdbYes)) return;
    has_raised = is_needed;
    VG_(clo_vgdb) = is_needed ? Vg_VgdbFull : Vg_VgdbYes;
    core_outdate_translations();
}
