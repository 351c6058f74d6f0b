#include "memq/server/launcher.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memq/common/array.h"
#include "memq/recording/run/run.h"
#include "memq/server/program/fd_message.h"
#include "memq/tables/names/binaries.h"

// What the launcher keeps of the settings, from the time when they could be trusted.
struct charter {
    const char *pattern;  // of a name in its current folder
    uint64_t tree_started_ns;
};

typedef ARRAY(int) descriptors;

static pid_t launcher_pid;

// Those above the server's first ones.
static descriptors list_descriptors(void) {
    descriptors list = {0};
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) return list;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int fd = atoi(entry->d_name);
        if (fd >= SERVER_FD_END && fd != dirfd(folder) && !ARRAY_PUSH(&list, fd)) break;
    }
    closedir(folder);
    return list;
}

static bool is_binary(int fd) {
    char magic[SELFMAG];
    return (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY && pread(fd, magic, SELFMAG, 0) == SELFMAG &&
           memcmp(magic, ELFMAG, SELFMAG) == 0;
}

// The program's binaries may lie where its new user cannot open them.
static void keep_only_binaries(int channel) {
    descriptors open_now = list_descriptors();
    for (size_t i = 0; i < open_now.count; i++) {
        if (is_binary(open_now.items[i]))
            fcntl(open_now.items[i], F_SETFD, 0);
        else if (open_now.items[i] != channel)
            close(open_now.items[i]);
    }
    free(open_now.items);
    for (int fd = STDERR_FILENO; fd < SERVER_FD_END; fd++) dup2(STDIN_FILENO, fd);
}

void launcher_inherit_modules(void) {
    descriptors kept = list_descriptors();
    for (uint32_t id = 1; id < MODULE_COUNT; id++)
        for (size_t i = 0; i < kept.count && !binaries_of(id); i++)
            if (is_same_file(binaries_identify(kept.items[i]), MODULES[id].identity))
                binaries_add(id, fcntl(kept.items[i], F_DUPFD_CLOEXEC, SERVER_FD_END), MODULES[id].path);
    free(kept.items);
}

// By now the pid may be another process's, or run a set-user-ID program. Only the one that asked has its
// arena.
static bool has_arena(int memory) {
    uint64_t original, nonce, seen;
    if (fcntl(SERVER_FD_ARENA, F_GET_SEALS) < 0 || getrandom(&nonce, sizeof nonce, 0) != sizeof nonce ||
        pread(SERVER_FD_ARENA, &original, sizeof original, 0) != sizeof original ||
        pwrite(SERVER_FD_ARENA, &nonce, sizeof nonce, 0) != sizeof nonce)
        return false;
    bool is_seen =
        pread(memory, &seen, sizeof seen, REGION_ADDRESS(REGION_ARENA)) == sizeof seen && seen == nonce;
    return pwrite(SERVER_FD_ARENA, &original, sizeof original, 0) == sizeof original && is_seen;
}

static int open_in_proc(pid_t pid, const char *name) {
    char path[sizeof "/proc/4294967295/pagemap"];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

// A process that has changed its user may not open its own memory, and one in a chroot has no /proc.
static void open_memory(pid_t pid) {
    int maps = open_in_proc(pid, "maps"), pagemap = open_in_proc(pid, "pagemap"),
        memory = open_in_proc(pid, "mem");
    if (maps < 0 || !has_arena(memory)) return;
    dup2(memory, SERVER_FD_MEMORY);
    dup2(maps, SERVER_FD_MAPS);
    dup2(pagemap, SERVER_FD_PAGEMAP);
}

static void expand(char name[PATH_MAX], const char *pattern, pid_t pid) {
    FILE *text = fmemopen(name, PATH_MAX, "w");
    if (!text) _exit(1);
    for (; *pattern; pattern++) {
        if (*pattern == '%' && *++pattern == 'p')
            fprintf(text, "%d", pid);
        else
            fputc(*pattern, text);
    }
    fclose(text);
}

// A collector asks for its program. It is believed about a process of its own user.
static pid_t find_program(pid_t named, struct ucred sender) {
    if (!named) return sender.pid;
    FILE *status = fdopen(open_in_proc(named, "status"), "r");
    char line[256];
    uid_t user = 0;
    while (status && fgets(line, sizeof line, status) && sscanf(line, "Uid: %u", &user) != 1) continue;
    if (status) fclose(status);
    return status && user == sender.uid ? named : sender.pid;
}

static _Noreturn void become_server(const struct charter *charter, uint32_t present,
                                    const struct ancillary *sent) {
    ancillary_arrange(sent, present);
    pid_t pid = find_program(present >> SERVER_FD_END, sent->sender);
    if (!(present & 1U << SERVER_FD_MEMORY)) open_memory(pid);
    char order[80], name[PATH_MAX];
    snprintf(order, sizeof order, "%d %u %u %" PRIu64, pid, sent->sender.uid, sent->sender.gid,
             charter->tree_started_ns);
    expand(name, charter->pattern, pid);
    signal(SIGCHLD, SIG_DFL);
    execl(program_invocation_name, program_invocation_name, order, name, NULL);
    perror(program_invocation_name);
    _exit(1);
}

bool launch_order_parse(int count, char **arguments, struct launch_order *order) {
    if (count != 3) return false;
    *order = (struct launch_order){.name.name = arguments[2]};
    return sscanf(arguments[1], "%d %u %u %" SCNu64, &order->program.pid, &order->program.uid,
                  &order->program.gid, &order->name.tree_started_ns) == 4;
}

static _Noreturn void become_launcher(int channel, const struct charter *charter) {
    prctl(PR_SET_NAME, "memq-launcher");
    signal(SIGCHLD, SIG_IGN);
    keep_only_binaries(channel);
    struct ancillary sent;
    for (uint32_t present = 0; fd_message_receive(channel, &present, sizeof present, &sent) > 0;
         ancillary_close(&sent))
        if (sent.sender.pid && fork() == 0) become_server(charter, present, &sent);
    _exit(0);
}

bool launcher_start(int channel, const char *pattern) {
    const struct run_settings *settings = &RUN->settings;
    struct charter charter = {.pattern = strcmp(pattern, "/dev/null") == 0 ? pattern : basename(pattern),
                              .tree_started_ns = settings->tree_started_ns};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)(basename(settings->profile_path) - settings->profile_path),
             settings->profile_path);
    // The folder is opened before the answer lets the program go on.
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    launcher_pid = setsockopt(channel, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0 ? fork() : -1;
    if (launcher_pid == 0) {
        if (fchdir(folder) != 0) _exit(1);
        become_launcher(channel, &charter);
    }
    close(folder);
    close(channel);
    return launcher_pid > 0;
}

void launcher_reap(void) {
    if (launcher_pid > 0) waitpid(launcher_pid, NULL, WNOHANG);
}
