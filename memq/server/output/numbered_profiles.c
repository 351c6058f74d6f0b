#include "memq/server/output/numbered_profiles.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/common/array.h"
#include "memq/common/profile_path.h"
#include "memq/server/output/name_lock.h"

// The mark is SQLite's schema cookie. That may have any value, and changes when the user adds a table.
enum { SCHEMA_COOKIE_AT = 40 };

// A running process has no file yet, so its number may be past the last file's.
enum { NUMBERS_AHEAD = 64 };

void numbered_path(char path[NUMBERED_PATH_MAX], const char *name, unsigned number) {
    snprintf(path, NUMBERED_PATH_MAX, number ? "%s.%u" : "%s", name, number);
}

// A copy has another inode, and a file that was renamed has another name.
static uint32_t mark_for(const struct stat *file, const char *path) {
    uint64_t mark = hash_mix(0, file->st_ino);
    for (const char *next = basename(path); *next; next++) mark = hash_mix(mark, *next);
    return mark;
}

bool numbered_profile_mark(int fd, const char *path) {
    struct stat file;
    if (fstat(fd, &file) != 0) return false;
    uint32_t mark = mark_for(&file, path);
    return pwrite(fd, &mark, sizeof mark, SCHEMA_COOKIE_AT) == sizeof mark;
}

static bool is_left_over(const char *path, uint64_t before_ns) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0) return false;
    struct stat file;
    uint32_t mark;
    bool is_marked = fstat(fd, &file) == 0 && is_profile(fd) &&
                     pread(fd, &mark, sizeof mark, SCHEMA_COOKIE_AT) == sizeof mark &&
                     mark == mark_for(&file, path);
    close(fd);
    return is_marked && nanoseconds(file.st_mtim.tv_sec, file.st_mtim.tv_nsec) < before_ns &&
           !profile_path_objection(path);
}

bool numbered_profiles_remove(const char *name, uint64_t before_ns) {
    char path[NUMBERED_PATH_MAX];
    const char *base = basename(name);
    size_t length = strlen(base);
    snprintf(path, sizeof path, "%.*s.", (int)(base - name), name);
    DIR *folder = opendir(path);
    if (!folder) return true;
    ARRAY(unsigned) left_over = {0};
    unsigned last = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strncmp(entry->d_name, base, length) != 0 || entry->d_name[length] != '.') continue;
        unsigned number = strtoul(entry->d_name + length + 1, NULL, 10);
        numbered_path(path, name, number);
        if (number && is_left_over(path, before_ns) && ARRAY_PUSH(&left_over, number))
            last = max_u64(last, number);
    }
    closedir(folder);

    bool is_running = false;
    for (unsigned number = 1; last && number <= last + NUMBERS_AHEAD && !is_running; number++) {
        numbered_path(path, name, number);
        is_running = name_lock_is_held(path);
    }
    for (size_t i = 0; i < left_over.count && !is_running; i++) {
        numbered_path(path, name, left_over.items[i]);
        unlink(path);
    }
    free(left_over.items);
    return !is_running;
}
