#include "memq/server/output/name_lock.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { POLL_MS = 10, PATIENCE_MS = 60000 };

static int lock = -1, announcement = -1;
static uint64_t held_key;

// The same for every path to one name.
static uint64_t key_of(const char *path) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    struct stat directory = {0};
    stat(dirname(copy), &directory);
    uint64_t key = hash_mix(hash_mix(0, directory.st_dev), directory.st_ino);
    snprintf(copy, sizeof copy, "%s", path);
    for (const char *next = basename(copy); *next; next++) key = hash_mix(key, *next);
    return key;
}

static struct sockaddr_un address_of(const char *kind, uint64_t key) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "memq-%s-%016lx", kind, key);
    return address;
}

static bool bind_to(int *fd, struct sockaddr_un address) {
    *fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return *fd < 0 || bind(*fd, (struct sockaddr *)&address, sizeof address) == 0 || errno != EADDRINUSE;
}

static bool is_bound(struct sockaddr_un address) {
    int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool is_there = connect(probe, (struct sockaddr *)&address, sizeof address) == 0;
    close(probe);
    return is_there;
}

void name_lock_release(void) {
    if (lock >= 0) close(lock);
    if (announcement >= 0) close(announcement);
    lock = announcement = -1;
}

bool name_lock_take(const char *path) {
    name_lock_release();
    held_key = key_of(path);
    return bind_to(&lock, address_of("profile", held_key));
}

void name_lock_announce_release(void) { bind_to(&announcement, address_of("saving", held_key)); }

bool name_lock_is_held(const char *path) {
    uint64_t key = key_of(path);
    for (int waited = 0; waited < PATIENCE_MS && is_bound(address_of("saving", key)); waited += POLL_MS)
        poll(NULL, 0, POLL_MS);
    return is_bound(address_of("profile", key));
}
