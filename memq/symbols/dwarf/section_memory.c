#include "memq/symbols/dwarf/section_memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "memq/common/array.h"

enum { SEALS = F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW };

static void name_memfd(const struct section_memory *memory, char name[NAME_MAX]) {
    const struct stat *file = &memory->file;
    snprintf(name, NAME_MAX, "memq-dwarf-%lx-%lx-%lx-%lx-%lx-%zx", file->st_dev, file->st_ino, file->st_size,
             file->st_mtim.tv_sec, file->st_mtim.tv_nsec, memory->size);
}

static char *map(void *address, size_t size, int flags, int fd) {
    char *bytes = mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | flags, fd, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

// The sharing process may have ended, and its pid be anyone's by now.
static char *map_if_trusted(int folder, const char *entry, size_t size) {
    int fd = openat(folder, entry, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0) return NULL;
    struct stat status;
    int seals = fcntl(fd, F_GET_SEALS);
    bool is_trusted = fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
                      (size_t)status.st_size == size && seals > 0 && (seals & SEALS) == SEALS;
    char *bytes = is_trusted ? map(NULL, size, 0, fd) : NULL;
    close(fd);
    return bytes;
}

static char *map_shared(const struct section_memory *memory, pid_t sharing_pid) {
    char name[NAME_MAX], wanted[PATH_MAX], path[sizeof "/proc/-2147483648/fd"], *bytes = NULL;
    name_memfd(memory, name);
    snprintf(wanted, sizeof wanted, "/memfd:%s (deleted)", name);
    snprintf(path, sizeof path, "/proc/%d/fd", sharing_pid);
    DIR *folder = opendir(path);
    if (!folder) return NULL;
    for (const struct dirent *entry; !bytes && (entry = readdir(folder));) {
        char target[NAME_MAX] = "";
        if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
            !strcmp(target, wanted))
            bytes = map_if_trusted(dirfd(folder), entry->d_name, memory->size);
    }
    closedir(folder);
    return bytes;
}

bool section_memory_init(struct section_memory *memory, const struct stat *file, size_t size,
                         pid_t sharing_pid) {
    *memory = (struct section_memory){.size = size, .file = *file};
    memory->bytes = sharing_pid ? map_shared(memory, sharing_pid) : NULL;
    memory->is_shared = memory->bytes;
    if (!memory->bytes) memory->bytes = prefer_huge_pages(map(NULL, size, MAP_ANONYMOUS, -1), size);
    return memory->bytes;
}

void section_memory_deinit(struct section_memory *memory) {
    if (memory->bytes) munmap(memory->bytes, memory->size);
    if (memory->fd) close(memory->fd);
    *memory = (struct section_memory){0};
}

// The seals tell the others that the file is whole.
void section_memory_share(struct section_memory *memory) {
    if (!memory->bytes || memory->is_shared) return;
    char name[NAME_MAX];
    name_memfd(memory, name);
    int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0) return;
    size_t done = 0;
    for (ssize_t more; (more = write(fd, memory->bytes + done, memory->size - done)) > 0;) done += more;
    memory->is_shared = done == memory->size && fcntl(fd, F_ADD_SEALS, SEALS) == 0 &&
                        map(memory->bytes, memory->size, MAP_FIXED, fd);
    if (memory->is_shared)
        memory->fd = fd;
    else
        close(fd);
}
