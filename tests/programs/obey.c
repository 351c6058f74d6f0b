// Does what each line of its input says, and answers with one line.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCK_SIZE = 1000, MAX_THREADS = 400, MAPPING_SIZE = 1 << 20 };

static void *latest, *library;

// Each block points to the one before.
static __attribute__((noinline)) long keep(long count) {
    for (long i = 0; i < count; i++) {
        void **block = malloc(BLOCK_SIZE);
        if (!block) return i;
        *block = latest;
        latest = block;
    }
    return count;
}

static long status_of(pid_t child) {
    int status;
    return waitpid(child, &status, 0) == child ? status : -1;
}

// The parent adds twice as many blocks as the child, at the same time.
static long fork_and_keep(long count) {
    pid_t child = fork();
    keep(child ? 2 * count : count);
    if (!child) _exit(0);
    return status_of(child);
}

static long spawn(char *program) {
    pid_t child;
    return posix_spawnp(&child, program, NULL, NULL, (char *[]){program, NULL}, environ) ? -1
                                                                                         : status_of(child);
}

static long use_up_descriptors(void) {
    long count = 0;
    while (open("/dev/null", O_RDONLY) >= 0) count++;
    return count;
}

static pthread_barrier_t all_there;

static void *work(void *name) {
    pthread_setname_np(pthread_self(), name);
    pthread_barrier_wait(&all_there);
    return malloc(1);
}

static long run_threads(long count) {
    pthread_t threads[MAX_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 16);
    pthread_barrier_init(&all_there, NULL, count);
    for (long i = 0; i < count; i++) pthread_create(&threads[i], &attributes, work, "worker");
    for (long i = 0; i < count; i++) pthread_join(threads[i], NULL);
    return count;
}

static void *keep_for_ever(void *unused) {
    for (;; usleep(100)) free(*(void *volatile *)&(void *){malloc(1)});
    return unused;
}

// Generates `mov $value, %eax; ret` twice at one address, and adds up the results.
static __attribute__((noinline)) long run_generated(void) {
    unsigned char *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long sum = 0;
    for (unsigned char value = 1; value <= 2; value++) {
        memcpy(code, (unsigned char[]){0xb8, value, 0, 0, 0, 0xc3}, 6);
        for (int i = 0; i < 5; i++) sum += ((int (*)(void))code)();
    }
    return sum;
}

static void *map(long address, int flags) {
    return mmap((void *)address, MAPPING_SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

static void *remap(long address) {
    return mremap(map(0, 0), MAPPING_SIZE, MAPPING_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, (void *)address);
}

static void *attach(long address) {
    int segment = shmget(IPC_PRIVATE, MAPPING_SIZE, 0600);
    void *mapping = shmat(segment, (void *)address, SHM_REMAP);
    shmctl(segment, IPC_RMID, NULL);
    return mapping;
}

// Returns whether the mapping came where it was asked for, or -1.
static long fill(void *mapping, long address) {
    return mapping == MAP_FAILED ? -1 : memset(mapping, 1, MAPPING_SIZE) == (void *)address;
}

static long call(const char *name) {
    long (*function)(void) = (long (*)(void))dlsym(library, name);
    return function ? function() : -1;
}

static long obey(const char *verb, char *argument) {
    long number = strtol(argument, NULL, 0);
    if (!strcmp(verb, "keep")) return keep(number);
    if (!strcmp(verb, "fork")) return fork_and_keep(number);
    if (!strcmp(verb, "spawn")) return spawn(argument);
    if (!strcmp(verb, "system")) return system(argument);
    if (!strcmp(verb, "exec")) return execlp(argument, argument, NULL);
    if (!strcmp(verb, "daemon")) return daemon(0, 1) ? -1 : getpid();
    if (!strcmp(verb, "wait")) return wait(NULL);
    if (!strcmp(verb, "adopt-orphans")) return prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (!strcmp(verb, "pid")) return getpid();
    if (!strcmp(verb, "chdir")) return chdir(argument);
    if (!strcmp(verb, "open-all")) return use_up_descriptors();
    if (!strcmp(verb, "close-all")) return close_range(3, ~0U, 0);
    if (!strcmp(verb, "threads")) return run_threads(number);
    if (!strcmp(verb, "background")) return pthread_create(&(pthread_t){0}, NULL, keep_for_ever, NULL);
    if (!strcmp(verb, "generate")) return run_generated();
    if (!strcmp(verb, "map-near")) return fill(map(number, 0), number);
    if (!strcmp(verb, "map-at")) return fill(map(number, MAP_FIXED), number);
    if (!strcmp(verb, "remap")) return fill(remap(number), number);
    if (!strcmp(verb, "attach")) return fill(attach(number), number);
    if (!strcmp(verb, "protect")) return mprotect((void *)number, MAPPING_SIZE, PROT_NONE);
    if (!strcmp(verb, "unmap")) return munmap((void *)number, MAPPING_SIZE);
    if (!strcmp(verb, "load")) return (library = dlopen(argument, RTLD_NOW)) != NULL;
    if (!strcmp(verb, "call")) return call(argument);
    if (!strcmp(verb, "unload")) return dlclose(library);
    if (!strcmp(verb, "crash")) return *(volatile long *)number;
    if (!strcmp(verb, "abort")) abort();
    if (!strcmp(verb, "_exit")) _exit((int)number);
    exit((int)number);
}

int main(void) {
    for (char line[1024]; fgets(line, sizeof line, stdin);) {
        char *argument = line, *verb = strsep(&argument, " \n");
        argument[strcspn(argument, "\n")] = '\0';
        printf("%ld\n", obey(verb, argument));
        fflush(stdout);
    }
    return 0;
}
