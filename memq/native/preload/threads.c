// Gives each thread a ring, and tells the collector where its stack lies and when it ends.
#include "memq/native/preload/threads.h"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "memq/recording/run/threads.h"

extern void *__libc_stack_end;

enum { USUAL_STACK_BYTES = 8 << 20, MAX_STACK_BYTES = 1 << 30 };

static pthread_key_t ending;
static __typeof__(pthread_create) *next_pthread_create;

// Other destructors and libc itself still free memory after this, so the ring stays the thread's.
static void on_thread_end(void *unused) {
    (void)unused;
    if (!entry_enter()) return;
    char name[THREAD_NAME_SIZE] = "";
    system_call(prctl, PR_GET_NAME, name);
    rings_send_data(self.producer, name, sizeof name);
    rings_send(self.producer, (struct event){.kind = EVENT_THREAD_ENDS});
    shared_store(self.producer->is_ending, true);
    entry_leave();
}

void threads_init(void) {
    next_pthread_create = dlsym(RTLD_NEXT, "pthread_create");
    pthread_key_create(&ending, on_thread_end);
}

static void begin_thread(struct producer *producer, uint64_t stack_start, uint64_t stack_end) {
    struct thread_start start = {system_call(gettid, 0), (uint64_t)pthread_self(), stack_start, stack_end};
    self.producer = producer;
    shared_store(producer->ring->owner, start.tid);
    rings_send_data(producer, &start, sizeof start);
    rings_send(producer, (struct event){.kind = EVENT_THREAD_RUNS});
    pthread_setspecific(ending, producer);
}

// glibc puts a thread's descriptor at the top of the block that has its stack.
static uint64_t below_descriptor(uint64_t size) {
    return (uint64_t)pthread_self() + THREAD_DESCRIPTOR_BYTES - size;
}

bool threads_adopt(void) {
    struct producer *producer = rings_take();
    if (!producer) return false;
    rings_send(producer, (struct event){.kind = EVENT_THREAD_BORN});
    if (system_call(gettid, 0) != recorder.channel->pid) {
        begin_thread(producer, below_descriptor(USUAL_STACK_BYTES), (uint64_t)pthread_self());
        return true;
    }
    struct rlimit limit = {0};
    system_call(getrlimit, RLIMIT_STACK, &limit);
    uint64_t end = round_up((uint64_t)__libc_stack_end, CHANNEL_PAGE);
    self.stack = (struct span){end - min_u64(limit.rlim_cur, MAX_STACK_BYTES), end};
    begin_thread(producer, self.stack.start, end);
    return true;
}

static void *run_thread(void *argument) {
    struct producer *producer = argument;
    self.is_inside = true;
    self.stack = (struct span){below_descriptor(producer->stack_size), ARCH_CALLER().sp};
    begin_thread(producer, self.stack.start, self.stack.end);
    entry_leave();
    return producer->start(producer->argument);
}

static uint64_t stack_size_of(const pthread_attr_t *attributes) {
    pthread_attr_t defaults;
    size_t size = USUAL_STACK_BYTES;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    return size;
}

EXPORTED int pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                            void *arg) {
    if (!entry_enter()) return next_pthread_create(newthread, attr, start_routine, arg);
    struct producer *producer = rings_take();
    if (producer) {
        producer->start = start_routine;
        producer->argument = arg;
        producer->stack_size = stack_size_of(attr);
        rings_send(producer, (struct event){.kind = EVENT_THREAD_BORN});
    }
    entry_leave();
    if (!producer) return next_pthread_create(newthread, attr, start_routine, arg);
    int error = next_pthread_create(newthread, attr, run_thread, producer);
    if (!error) return 0;
    rings_send(producer, (struct event){.kind = EVENT_THREAD_ENDS, .address = true});
    shared_store(producer->ring->owner, 0);
    return error;
}
