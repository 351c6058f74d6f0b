// workers FILE: one thread reads lines into a bounded queue, and four take them out and count their words.
#include <array>
#include <condition_variable>
#include <deque>
#include <fstream>
#include <iostream>
#include <mutex>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

using Batch = std::vector<std::string>;
using Counts = std::unordered_map<std::string, long>;

class Queue {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<Batch> batches;

  public:
    void put(Batch batch) {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return batches.size() < 16; });
        batches.push_back(std::move(batch));
        changed.notify_all();
    }

    Batch take() {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return !batches.empty(); });
        Batch batch = std::move(batches.front());
        batches.pop_front();
        changed.notify_all();
        return batch;
    }
};

// An empty batch ends it.
static void work(Queue &queue, Counts &counts) {
    for (Batch batch; !(batch = queue.take()).empty();) {
        for (const auto &line : batch) {
            std::istringstream words(line);
            for (std::string word; words >> word;) counts[word]++;
        }
    }
}

int main(int count, char **arguments) {
    if (count != 2) return 2;
    Queue queue;
    std::array<Counts, 4> counts;
    std::vector<std::thread> workers;
    workers.reserve(counts.size());
    for (auto &each : counts) workers.emplace_back(work, std::ref(queue), std::ref(each));

    std::ifstream file(arguments[1]);
    Batch batch;
    for (std::string line; std::getline(file, line);) {
        batch.push_back(line);
        if (batch.size() == 32) queue.put(std::exchange(batch, {}));
    }
    if (!batch.empty()) queue.put(batch);
    for (size_t i = 0; i < workers.size(); i++) queue.put({});
    for (auto &worker : workers) worker.join();

    Counts total;
    for (const auto &each : counts)
        for (const auto &[word, uses] : each) total[word] += uses;
    std::cout << total.size() << '\n';
    return 0;
}
