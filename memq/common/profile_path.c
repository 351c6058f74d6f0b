// The files' headers are described in https://sqlite.org/fileformat2.html and
// https://sqlite.org/walformat.html.
#include "memq/common/profile_path.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/common/profile_format.h"

enum { APPLICATION_ID_AT = 68 };

static bool has_bytes(int fd, off_t offset, const void *bytes, size_t size) {
    char found[16];
    return pread(fd, found, size, offset) == (ssize_t)size && memcmp(found, bytes, size) == 0;
}

static int open_to_look(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

bool is_profile(int fd) {
    static const char magic[] = "SQLite format 3";
    uint32_t id = htobe32(PROFILE_APPLICATION_ID);
    return has_bytes(fd, 0, magic, sizeof magic) && has_bytes(fd, APPLICATION_ID_AT, &id, sizeof id);
}

const char *profile_path_objection(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0) return errno == ENOENT ? NULL : strerror(errno);
    if (S_ISLNK(status.st_mode)) return NULL;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "it is a directory" : "it is not a regular file";
    int fd = open_to_look(path);
    if (fd < 0) return strerror(errno);
    bool is_foreign = status.st_size && !is_profile(fd);
    close(fd);
    if (is_foreign) return "a file that is no profile has that name; remove it or choose another";
    return access(path, W_OK) == 0 ? NULL : strerror(errno);
}

// A file that only has such a name stays. SQLite passes over a log that lacks its header.
static bool remove_log(const char *database, const char *suffix, const void *magic, size_t size) {
    char path[PATH_MAX + sizeof "-journal"], byte;
    snprintf(path, sizeof path, "%s%s", database, suffix);
    int fd = open_to_look(path);
    if (fd < 0) return true;
    bool is_log = has_bytes(fd, 0, magic, size) || read(fd, &byte, 1) == 0;
    close(fd);
    return !is_log || unlink(path) == 0 || errno == ENOENT;
}

const char *profile_path_replace(const char *from, const char *path) {
    static const uint32_t index_version = 3007000;
    const char *objection = profile_path_objection(path);
    if (objection) return objection;
    if (!remove_log(path, "-wal", "\x37\x7f\x06", 3) ||
        !remove_log(path, "-shm", &index_version, sizeof index_version) ||
        !remove_log(path, "-journal", "\xd9\xd5\x05\xf9", 4))
        return "the log that SQLite left beside it cannot be removed";
    return rename(from, path) == 0 ? NULL : strerror(errno);
}
