#include "memq/common/runtime_dir.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// How long a server may take from bind() to listen().
enum { START_UP_SECONDS = 10 };

static const char *objection_to(const char *path) {
    struct stat status;
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || lstat(path, &status) != 0) return strerror(errno);
    if (S_ISLNK(status.st_mode)) return "it is a symbolic link";
    if (!S_ISDIR(status.st_mode)) return "it is not a directory";
    if (status.st_uid != geteuid()) return "it belongs to another user";
    if (status.st_mode & (S_IRWXG | S_IRWXO)) return "it is open to other users (its mode must be 700)";
    if (strlen(path) + sizeof "/4194304.999999.sock" > sizeof((struct runtime_entry){0}.path))
        return "its path is too long for a socket";
    return NULL;
}

static bool find_directory(char path[PATH_MAX], char **error) {
    const char *chosen = getenv("MEMQ_RUNTIME_DIR");
    if (chosen && *chosen)
        snprintf(path, PATH_MAX, "%s", chosen);
    else
        snprintf(path, PATH_MAX, "/tmp/memq-%u", geteuid());
    // lstat() follows a symlink whose name ends in a slash.
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--) path[end - 1] = '\0';

    const char *objection = path[0] == '/' ? objection_to(path) : "its path is not absolute";
    if (objection)
        *error = sqlite3_mprintf("cannot keep sockets in %s: %s; set MEMQ_RUNTIME_DIR to a private directory",
                                 path, objection);
    return !objection;
}

static void name_entry(const char *directory, struct runtime_entry *entry) {
    sqlite3_snprintf(sizeof entry->path, entry->path, "%s/%d.%d.sock", directory, entry->pid,
                     entry->generation);
}

static bool parse_entry(const char *directory, const char *name, struct runtime_entry *entry) {
    if (sscanf(name, "%7d.%6d", &entry->pid, &entry->generation) != 2 || entry->pid <= 0) return false;
    name_entry(directory, entry);
    return strcmp(strrchr(entry->path, '/') + 1, name) == 0;
}

static bool nobody_listens(const struct runtime_entry *entry) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, entry->path, sizeof address.sun_path);
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (probe < 0) return false;
    bool refused = connect(probe, (struct sockaddr *)&address, sizeof address) != 0 &&
                   (errno == ECONNREFUSED || errno == ENOENT);
    close(probe);
    return refused;
}

// A server between bind() and listen() refuses connections too, but its entry is new and its program lives.
static bool may_be_starting(const struct runtime_entry *entry) {
    struct stat status;
    return kill(entry->pid, 0) == 0 && lstat(entry->path, &status) == 0 &&
           time(NULL) - status.st_mtime < START_UP_SECONDS;
}

// Of one pid, or with 0 of all.
static bool list_directory(const char *directory, pid_t pid, struct runtime_entry **entries, size_t *count,
                           char **error) {
    struct dirent **names = NULL;
    int name_count = scandir(directory, &names, NULL, versionsort);
    *entries = name_count < 0 ? NULL : calloc(name_count + 1, sizeof **entries);
    *count = 0;
    if (!*entries) *error = sqlite3_mprintf("cannot list %s: %s", directory, strerror(errno));
    for (int i = 0; i < name_count; i++) {
        struct runtime_entry entry;
        if (*entries && parse_entry(directory, names[i]->d_name, &entry) && (!pid || entry.pid == pid)) {
            if (!nobody_listens(&entry))
                (*entries)[(*count)++] = entry;
            else if (!may_be_starting(&entry))
                unlink(entry.path);
        }
        free(names[i]);
    }
    free(names);
    return *entries != NULL;
}

bool runtime_dir_list(struct runtime_entry **entries, size_t *count, char **error) {
    char directory[PATH_MAX];
    return find_directory(directory, error) && list_directory(directory, 0, entries, count, error);
}

bool runtime_dir_new_entry(pid_t pid, bool sweeps, struct runtime_entry *entry, char **error) {
    char directory[PATH_MAX];
    struct runtime_entry *running;
    size_t count;
    if (!find_directory(directory, error) ||
        !list_directory(directory, sweeps ? 0 : pid, &running, &count, error))
        return false;
    *entry = (struct runtime_entry){.pid = pid};
    for (size_t i = 0; i < count; i++)
        if (running[i].pid == pid) entry->generation = running[i].generation + 1;
    free(running);

    struct stat status;
    for (name_entry(directory, entry); lstat(entry->path, &status) == 0; name_entry(directory, entry))
        entry->generation++;
    return true;
}

static const char *only_socket(const struct runtime_entry *entries, size_t count, char **error) {
    if (count && entries[0].pid == entries[count - 1].pid) return entries[count - 1].path;
    *error = count ? sqlite3_mprintf("%d analyses are running; name one of the pids in `memq ps`", (int)count)
                   : sqlite3_mprintf("no analysis is running; start one with `memq run`, or name a profile");
    return NULL;
}

static bool status_has(long long pid, const char *wanted) {
    char line[256];
    snprintf(line, sizeof line, "/proc/%lld/status", pid);
    FILE *status = fopen(line, "re");
    if (!status) return false;
    bool has = false;
    while (!has && fgets(line, sizeof line, status)) has = strcmp(line, wanted) == 0;
    fclose(status);
    return has;
}

// After `memq run ./app &`, the pid that the shell gives is that of the program's parent.
static bool is_run_by(const struct runtime_entry *entry, long long pid) {
    char parent[64];
    snprintf(parent, sizeof parent, "PPid:\t%lld\n", pid);
    return status_has(entry->pid, parent) && status_has(pid, "Name:\tmemq\n");
}

static const char *path_of_pid(const char *pid, const struct runtime_entry *entries, size_t count,
                               char **error) {
    for (size_t i = count; i-- > 0;)
        if (entries[i].pid == strtoll(pid, NULL, 10)) return entries[i].path;
    if (access(pid, F_OK) == 0) return pid;
    for (size_t i = count; i-- > 0;)
        if (is_run_by(&entries[i], strtoll(pid, NULL, 10))) return entries[i].path;

    char profile[NAME_MAX + 1];
    snprintf(profile, sizeof profile, "memq.out.%s", pid);
    *error =
        access(profile, F_OK) == 0
            ? sqlite3_mprintf("no running analysis has pid %s; did you mean its profile, %s?", pid, profile)
            : sqlite3_mprintf("no running analysis has pid %s; `memq ps` lists them", pid);
    return NULL;
}

char *runtime_dir_resolve(const char *target, char **error) {
    if (target && (!*target || target[strspn(target, "0123456789")])) return sqlite3_mprintf("%s", target);
    struct runtime_entry *entries;
    size_t count;
    if (!runtime_dir_list(&entries, &count, error)) return NULL;
    const char *found =
        target ? path_of_pid(target, entries, count, error) : only_socket(entries, count, error);
    char *path = found ? sqlite3_mprintf("%s", found) : NULL;
    free(entries);
    return path;
}
