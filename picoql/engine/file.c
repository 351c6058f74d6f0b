// Names what is wrong with a file before SQLite sees it: https://sqlite.org/fileformat2.html, section 1.3.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "picoql/engine/engine.h"

enum { HEADER_BYTES = 100, PAGE_SIZE_AT = 16, PAGE_COUNT_AT = 28, VERSION_AT = 60, APPLICATION_AT = 68 };

static uint32_t big_endian(const unsigned char *bytes, int size) {
    uint32_t number = 0;
    for (int i = 0; i < size; i++) number = number << 8 | bytes[i];
    return number;
}

static bool check_header(const char *path, const unsigned char *header, int64_t size,
                         const struct picoql_file_format *format, struct picoql_error *error) {
    static const char magic[] = "SQLite format 3";
    const char *kind = format->name ? format->name : "saved schema";
    if (size == 0)
        return picoql_fail(error, PICOQL_ERROR_BAD_FILE, "%s is not a %s: it is empty", path, kind);
    if (memcmp(header, magic, size < (int64_t)sizeof magic ? (size_t)size : sizeof magic) != 0)
        return picoql_fail(error, PICOQL_ERROR_BAD_FILE, "%s is not a %s", path, kind);
    if (size < HEADER_BYTES) return picoql_fail(error, PICOQL_ERROR_BAD_FILE, "%s is truncated", path);
    if ((int32_t)big_endian(header + APPLICATION_AT, 4) != format->application_id)
        return picoql_fail(error, PICOQL_ERROR_BAD_FILE,
                           "%s is not a %s, but another program's SQLite database", path, kind);
    int32_t version = (int32_t)big_endian(header + VERSION_AT, 4);
    if (version > format->version)
        return picoql_fail(error, PICOQL_ERROR_BAD_FILE,
                           "%s is a %s in a newer format (%d; this version reads %d)", path, kind, version,
                           format->version);
    int64_t page_size = big_endian(header + PAGE_SIZE_AT, 2);
    int64_t expected = (page_size == 1 ? 65536 : page_size) * big_endian(header + PAGE_COUNT_AT, 4);
    return size >= expected ||
           picoql_fail(error, PICOQL_ERROR_BAD_FILE, "%s is truncated: it has %lld of %lld bytes", path,
                       (long long)size, (long long)expected);
}

bool picoql_file_unreadable(const char *path, struct picoql_error *error) {
    return picoql_fail(error, PICOQL_ERROR_BAD_FILE, "cannot read %s: %s", path, strerror(errno));
}

static bool check_file(const char *path, int fd, const struct picoql_file_format *format,
                       struct picoql_error *error) {
    struct stat status;
    unsigned char header[HEADER_BYTES] = {0};
    if (fstat(fd, &status) != 0) return picoql_file_unreadable(path, error);
    if (!S_ISREG(status.st_mode))
        return picoql_fail(error, PICOQL_ERROR_BAD_FILE, "%s is not a regular file", path);
    if (read(fd, header, sizeof header) < 0) return picoql_file_unreadable(path, error);
    return check_header(path, header, status.st_size, format, error);
}

char *picoql_file_check(const char *path, const struct picoql_file_format *format,
                        struct picoql_error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);  // a FIFO must not block
    if (fd < 0) {
        picoql_file_unreadable(path, error);
        return NULL;
    }
    char *absolute = NULL;
    if (check_file(path, fd, format, error)) {
        absolute = realpath(path, NULL);
        if (!absolute) picoql_file_unreadable(path, error);
    }
    close(fd);
    return absolute;
}
