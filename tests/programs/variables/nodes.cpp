// A type behind each kind of the library's nodes. Each element's `hot` is read once, and its `cold` never.
#include <cstdlib>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#define SITE extern "C" __attribute__((noinline)) void
#define RECORD(Name, ...)                                                                                    \
    struct __VA_ARGS__ Name {                                                                                \
        char first = 1;                                                                                      \
        long hot = 2;                                                                                        \
        char last = 3;                                                                                       \
        long cold[4] = {};                                                                                   \
        explicit Name(int key = 0) : hot(key) {}                                                             \
    }

RECORD(Shared);
RECORD(Aligned, alignas(64));
RECORD(Allocated);
RECORD(Listed);
RECORD(Forward);
RECORD(Sorted);
RECORD(Hashed);
RECORD(Mapped);
RECORD(Bucketed);
RECORD(Elsewhere);

constexpr int COUNT = 3000;
static volatile long sink;

template <class T> __attribute__((noinline)) void use(const volatile T &item) {
    sink = item.first + item.hot + item.last;
}

// An allocator with a state, which the block has to hold too.
template <class T> struct Tagged {
    using value_type = T;
    long tag = 7;
    Tagged() = default;
    template <class U> Tagged(const Tagged<U> &other) : tag(other.tag) {}
    __attribute__((noinline)) T *allocate(std::size_t count) {
        return static_cast<T *>(std::malloc(count * sizeof(T)));
    }
    void deallocate(T *block, std::size_t) { std::free(block); }
};

// These go by address, so as to read no field.
struct ByAddress {
    template <class T> bool operator()(const T &left, const T &right) const { return &left < &right; }
    template <class T> std::size_t operator()(const T &item) const {
        return reinterpret_cast<std::size_t>(&item);
    }
};
struct Never {
    template <class T> bool operator()(const T &, const T &) const { return false; }
};

template <class Make> void keep(Make make) {
    std::vector<decltype(make())> all;
    all.reserve(COUNT);
    for (int i = 0; i < COUNT; i++) use(*all.emplace_back(make()));
}

SITE site_shared() {
    keep([] { return std::make_shared<Shared>(); });
}
SITE site_aligned() {
    keep([] { return std::make_shared<const Aligned>(); });
}
SITE site_allocated() {
    keep([] { return std::allocate_shared<Allocated>(Tagged<Allocated>()); });
}

SITE site_list() {
    std::list<Listed> all;
    for (int i = 0; i < COUNT; i++) use(all.emplace_back());
}

SITE site_forward_list() {
    std::forward_list<Forward> all;
    for (int i = 0; i < COUNT; i++) use(all.emplace_front());
}

SITE site_set() {
    std::multiset<Sorted, Never> all;
    for (int i = 0; i < COUNT; i++) use(*all.emplace(i));
}

SITE site_unordered_set() {
    std::unordered_set<Hashed, ByAddress, Never> all;
    for (int i = 0; i < COUNT; i++) use(*all.emplace(i).first);
}

SITE site_map() {
    std::map<int, Mapped> all;
    for (int i = 0; i < COUNT; i++) use(all[i]);
}

SITE site_unordered_map() {
    std::unordered_map<int, Bucketed> all;
    for (int i = 0; i < COUNT; i++) use(all[i]);
}

SITE site_numbers() {
    std::set<int> all;
    for (int i = 0; i < COUNT; i++) all.insert(i);
}

// The map's `cold` cannot be dropped, since the list's is read.
SITE site_elsewhere() {
    std::map<int, Elsewhere> all;
    for (int i = 0; i < COUNT; i++) use(all[i]);
    std::list<Elsewhere> one(1);
    sink = static_cast<volatile Elsewhere &>(one.front()).cold[1];
}

int main() {
    for (auto site : {site_shared, site_aligned, site_allocated, site_list, site_forward_list, site_set,
                      site_unordered_set, site_map, site_unordered_map, site_numbers, site_elsewhere})
        site();
}
