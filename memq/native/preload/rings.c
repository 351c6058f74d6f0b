#include "memq/native/preload/rings.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum { WAIT_NS = 100000000 };

struct producer producers[MAX_RINGS];
__thread struct thread_state self;
struct recorder recorder;

static uint32_t is_growing;  // a lock
static long next_page;       // Each mapping ends with the first page of the next ring.

int rings_create_channel(void) {
    struct rlimit limit = {0};
    system_call(getrlimit, RLIMIT_FSIZE, &limit);
    uint32_t count = MAX_RINGS;
    while (count && ring_offset(count) + CHANNEL_PAGE > limit.rlim_cur) count /= 2;
    int fd = count ? system_call(memfd_create, "memq-channel", MFD_CLOEXEC) : -EFBIG;
    if (fd < 0) return fd;
    uint64_t size = ring_offset(0) + CHANNEL_PAGE;
    long result = system_call(ftruncate, fd, ring_offset(count) + CHANNEL_PAGE);
    if (result == 0) result = system_call(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (result < 0) {
        kernel_close(&fd);
        return result;
    }
    system_call(madvise, result, size, MADV_DONTFORK);
    system_call(madvise, result, size, MADV_DONTDUMP);
    system_call(madvise, &recorder, sizeof recorder, MADV_WIPEONFORK);
    struct channel *channel = recorder.channel = (struct channel *)result;
    channel->pid = system_call(getpid, 0);
    channel->parent_pid = system_call(getppid, 0);
    channel->address = result;
    channel->library = (uint64_t)rings_create_channel;
    channel->max_ring_count = count;
    next_page = result + ring_offset(0);
    is_growing = false;
    return fd;
}

// Where Yama lets only ancestors use ptrace, a process can name one more.
void rings_begin(void) {
    system_call(prctl, PR_SET_PTRACER, recorder.channel->collector_pid);
    recorder.counts_cycles = recorder.channel->counts_cycles;
    recorder.sample_bytes = recorder.channel->sample_bytes;
    shared_store(recorder.is_on, true);
}

// The program may close any descriptor, so none is kept. With no old size, mremap maps more of the same file.
static struct producer *add_ring(void) {
    struct channel *channel = recorder.channel;
    uint32_t index = shared_load(channel->ring_count);
    if (index == channel->max_ring_count) return NULL;
    long mapped = system_call(mremap, next_page, 0, ring_bytes(index) + CHANNEL_PAGE, MREMAP_MAYMOVE);
    if (mapped < 0) return NULL;
    next_page = mapped + ring_bytes(index);
    producers[index] = (struct producer){.ring = (struct ring *)mapped, .mask = ring_capacity(index) - 1};
    producers[index].ring->owner = RING_IS_RESERVED;
    shared_store(channel->ring_count, index + 1);
    return &producers[index];
}

// The next thread's events follow the last one's, so the ring need not wait for the collector. Otherwise a
// program that starts threads quickly would pile up rings.
static bool take(struct producer *producer) {
    int owner = shared_load(producer->ring->owner);
    if (owner && !(owner > 0 && shared_load(producer->is_ending) &&
                   system_call(tgkill, recorder.channel->pid, owner, 0) == -ESRCH))
        return false;
    if (!__atomic_compare_exchange_n(&producer->ring->owner, &owner, RING_IS_RESERVED, false,
                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        return false;
    (void)shared_load(producer->ring->head);  // Orders this after all that the last thread did.
    shared_store(producer->is_ending, false);
    shared_store(producer->ring->waiting_sp, 0);
    return true;
}

struct producer *rings_take(void) {
    for (uint32_t i = 0, count = shared_load(recorder.channel->ring_count); i < count; i++)
        if (take(&producers[i])) return &producers[i];
    while (__atomic_exchange_n(&is_growing, true, __ATOMIC_ACQUIRE)) system_call(sched_yield, 0);
    struct producer *producer = add_ring();
    __atomic_store_n(&is_growing, false, __ATOMIC_RELEASE);
    if (!producer) shared_store(recorder.channel->has_missed_threads, true);
    return producer;
}

static void ring_doorbell(void) {
    struct channel *channel = recorder.channel;
    __atomic_add_fetch(&channel->doorbell, 1, __ATOMIC_SEQ_CST);
    if (shared_load(channel->is_asleep)) system_call(futex, &channel->doorbell, FUTEX_WAKE, 1);
}

static bool has_collector(void) {
    return !(shared_load(recorder.channel->life.__data.__lock) & FUTEX_OWNER_DIED);
}

void rings_sit_out_stop(void) {
    uint32_t *is_stopping = &recorder.channel->is_stopping;
    while (shared_load(recorder.is_on) && shared_load(*is_stopping) && has_collector())
        system_call(futex, is_stopping, FUTEX_WAIT, true, &(struct timespec){.tv_nsec = WAIT_NS});
}

// Waits until `*word` is at least `least`. False, with recording off, once there is no collector.
static bool wait_until(struct ring *ring, const uint64_t *word, uint64_t least) {
    for (;;) {
        uint32_t progress = shared_load(ring->progress);
        shared_store(ring->is_waiting, true);
        if (shared_load(*word) >= least) return true;
        if (!has_collector()) break;
        ring_doorbell();
        system_call(futex, &ring->progress, FUTEX_WAIT, progress, &(struct timespec){.tv_nsec = WAIT_NS});
    }
    shared_store(recorder.is_on, false);
    return false;
}

// The collector sleeps until a ring has gained a quarter of its capacity.
void rings_make_room(struct producer *producer) {
    uint64_t capacity = producer->mask + 1;
    producer->limit = producer->head + capacity / 4;
    if (producer->limit > capacity && shared_load(producer->ring->tail) < producer->limit - capacity)
        wait_until(producer->ring, &producer->ring->tail, producer->limit - capacity);
    ring_doorbell();
}

void rings_send_data(struct producer *producer, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        uint64_t words[2] = {0};
        uint32_t length = min_u64(size - done, sizeof words);
        __builtin_memcpy(words, (const char *)bytes + done, length);
        rings_send_untimed(
            producer,
            (struct event){.kind = EVENT_DATA, .extra = length, .address = words[0], .size = words[1]});
        done += length;
    }
}

bool rings_request(struct producer *producer, enum request request, uint64_t argument) {
    struct ring *ring = producer->ring;
    uint64_t answers = shared_load(ring->answers);
    rings_send(producer, (struct event){.kind = EVENT_REQUEST, .extra = request, .address = argument});
    return wait_until(ring, &ring->answers, answers + 1);
}
