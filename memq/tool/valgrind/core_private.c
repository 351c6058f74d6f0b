#include "memq/tool/valgrind/core_private.h"

#include "memq/tool/valgrind/kernel.h"

extern Int VG_(fd_hard_limit);
extern Bool VG_(clo_trace_children);
extern const HChar *VG_(clo_soname_synonyms);
extern Bool VG_(is_exiting)(ThreadId tid);

static int last_signal;

// VG_(safe_fd) would abort when Valgrind's own range of descriptors is full.
int core_hide_fd(int fd) {
    int hidden = system_call(fcntl, fd, VKI_F_DUPFD_CLOEXEC, VG_(fd_hard_limit));
    if (hidden < 0) return fd;
    VG_(close)(fd);
    return hidden;
}

bool core_traces_children(void) { return VG_(clo_trace_children); }

Bool __real_vgPlain_gdbserver_report_signal(vki_siginfo_t *info, ThreadId tid);

// Valgrind offers each signal to its gdbserver, even one that is off. Tools hear only of those with a
// handler.
Bool __wrap_vgPlain_gdbserver_report_signal(vki_siginfo_t *info, ThreadId tid) {
    if (!VG_(is_exiting)(tid)) last_signal = info->si_signo;
    return __real_vgPlain_gdbserver_report_signal(info, tid);
}

int core_last_signal(void) { return last_signal; }

const HChar *core_soname_synonyms(void) { return VG_(clo_soname_synonyms); }
