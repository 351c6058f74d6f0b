"""Writes C++ programs that lose known blocks.

A program is a series of scenes. Each allocates blocks of sizes that no other scene has, and says what must
become of them. Some leave dangling pointers behind, at which later blocks of nearly the same size might land.
All scenes together free less than the 20 MB after which memq, like Memcheck, uses an address again.
"""

import collections
import random

PRELUDE = """
#include <pthread.h>
#include <sys/mman.h>
#include <valgrind/valgrind.h>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <memory>
#include <vector>

struct node { node *next; };
static void *volatile roots[1000];
static __thread void *volatile per_thread;

__attribute__((noipa)) static node *make(size_t size, void *next) {
    node *made = static_cast<node *>(malloc(size));
    made->next = static_cast<node *>(next);
    return made;
}

__attribute__((noipa)) static node *chain(size_t size, int count, node *last = nullptr) {
    while (count--) last = make(size, last);
    return last;
}

__attribute__((noipa)) static char *pages() {
    return static_cast<char *>(mmap(nullptr, 1 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

__attribute__((noipa)) static void join(void *(*work)(void *), void *argument) {
    pthread_t thread;
    pthread_create(&thread, nullptr, work, argument);
    pthread_join(thread, nullptr);
}
"""


class Program:
    def __init__(self, seed, scenes):
        self.random = random.Random(seed)
        self.kinds = collections.Counter()  # Blocks, by size and kind.
        self.beyond_memcheck = set()  # The sizes on which Memcheck is known to be wrong.
        self.sizes = set()
        self.root_count = 0
        chosen = [getattr(self, name) for name in dir(self) if name.startswith("scene_")]
        chosen += self.random.choices(chosen, k=scenes - len(chosen))
        self.random.shuffle(chosen)
        bodies = [scene(self.size(), self.random.randint(2, 40)) for scene in chosen]
        self.source = PRELUDE + "".join(
            f"__attribute__((noipa)) static void scene{i}() {{ {body} }}\n" for i, body in enumerate(bodies))
        self.source += "int main() { %s }\n" % "".join(f"scene{i}();" for i in range(len(bodies)))

    def size(self):
        """Odd, so that libc has no block like it, and close to others, whose memory it could take."""
        bases = [33, 257, 1801, 6001]
        while (size := self.random.choice(bases) + 2 * self.random.randrange(40)) in self.sizes:
            pass
        self.sizes.add(size)
        return size

    def root(self):
        self.root_count += 1
        return f"roots[{self.root_count}]"

    def expect(self, size, **counts):
        self.kinds.update({(size, kind): count for kind, count in counts.items()})

    def scene_kept_list(self, size, count):
        self.expect(size, reachable=count)
        return f"{self.root()} = chain({size}, {count});"

    def scene_lost_list(self, size, count):
        self.expect(size, definite=1, indirect=count - 1)
        return f"chain({size}, {count});"

    def scene_list_with_its_head_freed(self, size, count):
        self.expect(size, definite=1, indirect=count - 1)
        return f"free({self.root()} = chain({size}, {count + 1}));"

    def scene_lost_cycle(self, size, count):
        self.expect(size, definite=1, indirect=count)
        return f"node *last = make({size}, nullptr); last->next = chain({size}, {count}, last);"

    def scene_cursor_into_a_list(self, size, count):
        self.expect(size, possible=count)
        return f"{self.root()} = reinterpret_cast<char *>(chain({size}, {count})) + 20;"

    def scene_cleared_vector(self, size, count):
        self.expect(size, definite=count)
        return f"""auto *blocks = new std::vector<node *>; {self.root()} = blocks;
            for (int i = 0; i < {count}; i++) blocks->push_back(make({size}, nullptr));
            for (node *block : *blocks) free(block);
            blocks->clear();
            for (int i = 0; i < {count}; i++) make({size}, nullptr);"""

    def scene_churn(self, size, count):
        self.expect(size, reachable=count)
        return f"""node *kept = nullptr;
            for (int i = 0; i < {count * 20}; i++) {{
                if (i % 20 == 0) kept = make({size}, kept);
                free({self.root()} = make({size}, kept));
            }}
            {self.root()} = kept;"""

    def scene_container(self, size, count):
        kind, add = self.random.choice([
            ("std::map<int, node *>", "(*all)[i] = block"), ("std::list<node *>", "all->push_back(block)")])
        self.expect(size, reachable=count - 1, definite=1)
        return f"""auto *all = new {kind}; {self.root()} = all;
            for (int i = 0; i < {count}; i++) {{ node *block = make({size}, nullptr); {add}; }}
            all->erase(all->begin());"""

    def scene_shared_pointer_cycle(self, size, count):
        self.expect(size, indirect=count)
        return f"""struct ring {{ std::shared_ptr<ring> next; node *data; }};
            auto first = std::make_shared<ring>();
            first->next = std::make_shared<ring>(ring{{first, chain({size}, {count})}});"""

    def scene_grown_table(self, size, count):
        self.expect(size, reachable=1, definite=count - 1)
        return f"""node **table = nullptr;
            for (int i = 0; i < {count}; i++) {{
                table = static_cast<node **>(realloc(table, (i + 1) * 64));
                table[i * 8] = make({size}, nullptr);
            }}
            {self.root()} = realloc(table, 8);"""

    def scene_thread(self, size, count):
        work = self.random.choice(["per_thread = list; return nullptr;", "return list;", "return nullptr;"])
        self.expect(size, definite=1, indirect=count - 1)
        return f"join([](void *list) -> void * {{ (void)list; {work} }}, chain({size}, {count}));"

    def scene_pool(self, size, count):
        held = self.size()
        memory = self.random.choice(["pages()", "static_cast<char *>(malloc(1 << 20))"])
        if memory == "pages()":  # Memcheck takes all of a mapping for a root.
            self.beyond_memcheck.add(held)
        self.expect(size, reachable=1, definite=count)
        self.expect(held, reachable=1, indirect=count, definite=1)
        return f"""char *pool = {memory}; {self.root()} = pool;
            VALGRIND_CREATE_MEMPOOL(pool, 0, 0);
            for (int i = 1; i <= {count + 2}; i++) {{
                node *block = reinterpret_cast<node *>(pool + i * 8192);
                VALGRIND_MEMPOOL_ALLOC(pool, block, {size});
                block->next = make({held}, nullptr);
            }}
            {self.root()} = pool + 8192;
            VALGRIND_MEMPOOL_FREE(pool, pool + 2 * 8192);"""

    def scene_protected_memory(self, size, count):
        self.beyond_memcheck.add(size)
        self.expect(size, reachable=count)
        return f"""char *area = pages();
            *reinterpret_cast<node *volatile *>(area + 8192) = chain({size}, {count});
            mprotect(area, 1 << 20, {self.random.choice(["PROT_READ", "PROT_NONE"])});"""

    def scene_disguised_pointer(self, size, count):
        offset = self.random.randrange(8)
        tag = 0 if offset else self.random.randrange(1, 1 << 16) << 48
        self.beyond_memcheck.add(size)
        self.expect(size, possible=count)
        return f"""char *holder = static_cast<char *>(calloc(1, {offset + 8 + offset % 2}));
            {self.root()} = holder;
            uintptr_t word = reinterpret_cast<uintptr_t>(chain({size}, {count})) | {tag}u;
            memcpy(holder + {offset}, &word, sizeof word);"""

    def scene_numbers(self, size, count):
        """None of these may pass for a pointer to a lost block."""
        self.expect(size, definite=1)
        return f"""auto *numbers = new std::vector<uint64_t>(20000); {self.root()} = numbers;
            for (int i = 0; i < 20000; i++) (*numbers)[i] = 300000 + i * {count};
            make({size}, nullptr);"""
