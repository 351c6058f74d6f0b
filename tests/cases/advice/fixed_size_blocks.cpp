// Blocks whose size a type fixes get advice about the type or the container, and small slack gets none.
// cc: -O0
// cc: -O2
#include <deque>
#include <fstream>
#include <list>
#include <memory>
#include <string>
#include <vector>
#define NOIPA __attribute__((noipa))

struct Record {
    explicit Record(long number) : id(number) {}  // NOLINT(*-member-init, *UninitializedObject)
    long id;
    char note[248];
};

static const int count = 1000;
static volatile long sink;

NOIPA void plain(std::vector<std::unique_ptr<Record>> &all) {
    for (int i = 0; i < count; i++) all.emplace_back(new Record(i));
}
NOIPA void shared(std::vector<std::shared_ptr<Record>> &all) {
    for (int i = 0; i < count; i++) all.push_back(std::make_shared<Record>(i));
}
NOIPA void listed(std::list<Record> &all) {
    for (int i = 0; i < count; i++) all.emplace_back(i);
}
NOIPA void queues(std::vector<std::deque<int>> &all) {
    for (int i = 0; i < count; i++) all.emplace_back().push_back(i);
}
NOIPA void short_strings(std::vector<std::string> &all) {
    all.reserve(10000);
    for (int i = 0; i < 10000; i++) all.emplace_back("a");
}
NOIPA void streams(std::vector<std::ifstream> &all) {
    for (int i = 0; i < 20; i++) all.emplace_back("/dev/null");
}

int main() {
    std::vector<std::unique_ptr<Record>> a;
    std::vector<std::shared_ptr<Record>> b;
    std::list<Record> c;
    std::vector<std::deque<int>> d;
    std::vector<std::string> e;
    std::vector<std::ifstream> f;
    a.reserve(count), b.reserve(count), d.reserve(count), f.reserve(20);
    plain(a), shared(b), listed(c), queues(d), short_strings(e), streams(f);
    for (int i = 0; i < count; i++) sink = a[i]->id + b[i]->id + d[i].front();
    for (const Record &record : c) sink = record.id;
    for (const std::string &text : e) sink = text[0] + static_cast<long>(text.size());
}

// query: SELECT function, kind, bytes, peak_bytes, instr(message, 'deque') > 0 FROM findings ORDER BY line
// expect: plain|oversized_type|248000|248000|0
// expect: shared|oversized_type|248000|248000|0
// expect: listed|oversized_type|248000|248000|0
// expect: queues|oversized_type|508000|508000|1
