#include "memq/cli/native_launch.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "memq/client/memory.h"
#include "memq/options/words.h"

enum { MAX_INTERPRETERS = 4, SCRIPT_HEAD = 256 };

static bool is_runnable(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

// As execvp would find it; or NULL.
static char *find_program(const char *name) {
    if (strchr(name, '/')) return new_text("%s", name);
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        int length = strcspn(folder, ":");
        char *path = new_text("%.*s%s%s", length, folder, length ? "/" : "", name);
        if (is_runnable(path)) return path;
        free(path);
        if (!*(folder += length)) return NULL;
    }
}

// The loader then ignores LD_PRELOAD.
static bool gains_privileges(const char *path) {
    struct stat status;
    struct statvfs system;
    if (stat(path, &status) != 0 || (statvfs(path, &system) == 0 && system.f_flag & ST_NOSUID)) return false;
    return (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
           (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

// The loader itself has no interpreter either, but has a soname.
static bool is_static(int fd, const Elf64_Ehdr *header) {
    Elf64_Phdr segment;
    Elf64_Dyn entry;
    for (int i = 0; i < header->e_phnum && pread(fd, &segment, sizeof segment,
                                                 header->e_phoff + i * sizeof segment) == sizeof segment;
         i++) {
        if (segment.p_type == PT_INTERP) return false;
        for (uint64_t at = 0;
             segment.p_type == PT_DYNAMIC && at < segment.p_filesz &&
             pread(fd, &entry, sizeof entry, segment.p_offset + at) == sizeof entry && entry.d_tag != DT_NULL;
             at += sizeof entry)
            if (entry.d_tag == DT_SONAME) return false;
    }
    return true;
}

// Returns what is wrong with the file, or NULL. For a script, `*path` becomes its interpreter's.
static const char *inspect(char **path, bool *is_script) {
    union {
        Elf64_Ehdr elf;
        char text[SCRIPT_HEAD];
    } head = {.text = ""};
    int fd = open(*path, O_RDONLY | O_CLOEXEC);
    bool is_elf = read(fd, head.text, sizeof head.text - 1) > 0 && !memcmp(head.text, ELFMAG, SELFMAG);
    bool is_64_bit = head.elf.e_ident[EI_CLASS] == ELFCLASS64,
         has_no_loader = is_elf && is_64_bit && is_static(fd, &head.elf);
    if (fd >= 0) close(fd);
    if ((*is_script = !strncmp(head.text, "#!", 2))) {
        const char *name = head.text + 2 + strspn(head.text + 2, " \t");
        free(*path);
        *path = new_text("%.*s", (int)strcspn(name, " \t\n"), name);
        return NULL;
    }
    return gains_privileges(*path) ? "is setuid, setgid or has capabilities"
           : has_no_loader         ? "is statically linked"
           : is_elf && !is_64_bit  ? "is a 32-bit program"
                                   : NULL;
}

static bool has_library(const char *tool_dir) {
    char *library = new_text("%s/libmemq.so", tool_dir);
    bool is_there = access(library, R_OK) == 0;
    free(library);
    return is_there;
}

bool native_launch_check(const char *tool_dir, const char *program, struct picoql_error *error) {
    if (!has_library(tool_dir))
        return picoql_fail(error, PICOQL_ERROR_FAILED,
                           "%s has no libmemq.so; the native recorder is built only with glibc 2.35 or later",
                           tool_dir);
    char *path = find_program(program);
    if (!path) return picoql_fail(error, PICOQL_ERROR_FAILED, "%s: command not found", program);
    const char *problem = NULL;
    bool is_script = true;
    for (int i = 0; is_script && i <= MAX_INTERPRETERS; i++) problem = inspect(&path, &is_script);
    if (problem)
        picoql_fail(error, PICOQL_ERROR_FAILED, "%s %s, so the native recorder cannot be preloaded into it",
                    path, problem);
    free(path);
    return !problem;
}

// The library comes first, and so stands in front of an allocator that is preloaded too.
void native_launch_exec(const char *tool_dir, char *const *arguments, char *const *program, int status_fd) {
    char *status = new_text("--memq-status-fd=%d", status_fd);
    size_t size = strlen(status) + 2;
    for (char *const *word = arguments; word < program; word++) size += 2 * strlen(*word) + 1;
    char *options = new_array(size, 1), *end = words_put(options, status);
    for (char *const *word = arguments; word < program; word++)
        if (strcmp(*word, "--") != 0) end = words_put(end, *word);
    const char *others = getenv("LD_PRELOAD");
    char *preload =
        new_text("%s/libmemq.so%s%s", tool_dir, others && *others ? ":" : "", others ? others : "");
    setenv("LD_PRELOAD", preload, true);
    setenv("MEMQ_OPTIONS", options, true);
    free(preload);
    free(options);
    free(status);
    execvp(*program, program);
}
