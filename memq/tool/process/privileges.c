#include "memq/tool/process/privileges.h"

#include "memq/process/host.h"
#include "memq/process/link.h"
#include "memq/process/settings.h"
#include "memq/process/spawn.h"
#include "memq/tool/process/fork.h"
#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/kernel.h"

static long user;

static void use_launcher(int fd) {
    fd = core_hide_fd(fd);
    spawn_use_launcher(fd);
    if (!core_traces_children()) return;
    system_call(fcntl, fd, VKI_F_SETFD, 0);
    HChar number[12];
    VG_(sprintf)(number, "%d", fd);
    host_pass_on("--memq-launcher-fd", number);
}

void privileges_init(int launcher_fd) {
    user = system_call(getuid, 0);
    if (launcher_fd >= 0) use_launcher(launcher_fd);
}

static void start_launcher(void) {
    int ends[2];
    if (system_call(socketpair, VKI_AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0) return;
    const HChar *pattern = settings_profile_pattern();
    struct link_request request = {.verb = LINK_LAUNCHER, .size = VG_(strlen)(pattern)};
    struct link_reply reply = link_ask(request, pattern, ends[1]);
    VG_(free)(reply.body);
    VG_(close)(ends[1]);
    if (reply.succeeded)
        use_launcher(ends[0]);
    else
        VG_(close)(ends[0]);
}

static size_t ids_set_by(UInt number) {
    if (number == __NR_setuid || number == __NR_setgid) return 1;
    if (number == __NR_setreuid || number == __NR_setregid) return 2;
    return number == __NR_setresuid || number == __NR_setresgid ? 3 : 0;
}

// The group goes first, and must not become that of root's files.
static bool gives_up_root(UInt number, const UWord *arguments) {
    for (size_t i = 0; i < ids_set_by(number); i++)
        if ((UInt)arguments[i] != 0 && (UInt)arguments[i] != -1U) return user == 0;
    return false;
}

// Newer Valgrinds read a file's symbols when they first need one, and warn if the file is out of reach by
// then.
static void read_files_in_time(void) {
    core_read_unwind_tables();
    const HChar *name;
    for (const DebugInfo *info = NULL; (info = VG_(next_DebugInfo)(info));)
        VG_(get_fnname)(VG_(current_DiEpoch)(), VG_(DebugInfo_get_text_avma)(info), &name);
}

// A forked child must also let go of its parent's arena, which a root server reads.
void privileges_before_syscall(UInt number, const UWord *arguments) {
    if (number != __NR_chroot && number != __NR_pivot_root && !gives_up_root(number, arguments)) return;
    if (number == __NR_chroot || number == __NR_pivot_root) read_files_in_time();
    host_become_independent();
    if (!spawn_has_launcher()) start_launcher();
}

void privileges_after_syscall(UInt number) {
    if (!ids_set_by(number)) return;
    long before = user;
    user = system_call(getuid, 0);
    if (user != before) link_insist(LINK_NEW_USER);
}
