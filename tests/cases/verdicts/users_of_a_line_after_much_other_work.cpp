// Threads that have used more lines than memq watches still get their names and all their writes. A local that
// they share is listed too, and an atomic's Place is the caller's.
// cc: -O0 -pthread
// memq: --collect=flow,variables
#include <atomic>
#include <thread>
#include <vector>

struct alignas(64) Stats {
    std::atomic<long> sent, received;
};

Stats stats;

static void work(std::atomic<long> *counter, long *local) {
    for (int i = 0; i < 1000; i++) *local = i;
    std::vector<long> scratch(1 << 21);
    for (int i = 0; i < 5000; i++) counter->fetch_add(1);
}

int main() {
    alignas(64) long locals[2];
    std::thread(work, &stats.sent, &locals[0]).join();
    std::thread(work, &stats.received, &locals[1]).join();
    return 0;
}

// query: SELECT name, thread_id, byte_offset, writes FROM cache_line_users WHERE name GLOB 'stats*' ORDER BY 2
// expect: stats.sent|2|0|5000
// expect: stats.received|3|8|5000
// query: SELECT function, line FROM cache_line_users WHERE name = 'stats.received'
// expect: work|18
// query: SELECT thread_id, byte_offset, writes FROM cache_line_users WHERE writes = 1000 ORDER BY 1
// expect: 2|0|1000
// expect: 3|8|1000
// query: SELECT count(*) FROM shared_cache_lines l WHERE writes <> (SELECT sum(writes) FROM cache_line_users WHERE address = l.address)
// expect: 0
// query: SELECT count(*) FROM notices WHERE kind = 'cache_line_users_capped'
// expect: 1
