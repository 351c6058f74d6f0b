#include "memq/tables/names/binaries.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/common/array.h"
#include "memq/tables/base/analyses.h"

struct opened {
    struct binary *binary;
    int fd;
    struct file_identity identity;
};

struct debug_search binaries_search;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, use_lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(struct opened) by_module;

struct file_identity binaries_identify(int fd) {
    struct stat status = {0};
    fstat(fd, &status);
    return (struct file_identity){status.st_dev, status.st_ino, status.st_size,
                                  nanoseconds(status.st_mtim.tv_sec, status.st_mtim.tv_nsec)};
}

// Only one thread adds, so it can read without the lock.
static struct opened open_file(int fd, const char *path) {
    struct opened opened = {.fd = fd, .identity = binaries_identify(fd)};
    for (size_t i = 0; i < by_module.count; i++)
        if (by_module.items[i].binary && is_same_file(by_module.items[i].identity, opened.identity))
            return by_module.items[i];
    const char *error;
    opened.binary = binary_open(fd, path, &binaries_search, &error);
    for (enum analysis id = 0; opened.binary && id < ANALYSIS_COUNT; id++)
        if (analysis_is_on(id) && listed_analyses[id].part->on_binary)
            listed_analyses[id].part->on_binary(opened.binary);
    return opened;
}

int binaries_add(uint32_t module, int fd, const char *path) {
    struct opened opened = open_file(fd, path);
    pthread_mutex_lock(&lock);
    bool is_added = opened.binary && ARRAY_EXTEND(&by_module, module + 1);
    if (is_added) by_module.items[module] = opened;
    pthread_mutex_unlock(&lock);
    if (!is_added || opened.fd != fd) close(fd);
    return is_added ? opened.fd : -1;
}

struct binary *binaries_of(uint32_t module) {
    pthread_mutex_lock(&lock);
    struct binary *binary = module < by_module.count ? by_module.items[module].binary : NULL;
    pthread_mutex_unlock(&lock);
    return binary;
}

void binaries_lock(void) { pthread_mutex_lock(&use_lock); }
void binaries_unlock(void) { pthread_mutex_unlock(&use_lock); }

const struct binary_info *binaries_info(uint32_t module) {
    struct binary *binary = binaries_of(module);
    return binary ? binary_info(binary) : NULL;
}
