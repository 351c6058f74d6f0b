// Misuses the heap in the way that each argument names, in a function of that name.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <initializer_list>
#include <new>

// NOLINTBEGIN: every fault here is meant.
static volatile long sink;
static char roomy[400];

// Hides a value from the compiler and its warnings.
template <typename T> static T hide(T value) {
    asm volatile("" : "+r"(value) : : "memory");
    return value;
}
static char *fresh(size_t size) { return hide(static_cast<char *>(malloc(size))); }
static char *filled(size_t size) { return hide(static_cast<char *>(memset(fresh(size), 'x', size))); }
static char *stale(size_t size) {
    char *block = filled(size);
    free(hide(block));
    return block;
}
template <typename T> static volatile T &at(char *block, long offset) {
    return *reinterpret_cast<volatile T *>(hide(block + offset));
}
static int null_file() { return open("/dev/null", O_RDWR); }

#define MISUSE(name) extern "C" __attribute__((noipa)) void name()

MISUSE(read_after) { sink = at<int>(filled(20), 20); }
MISUSE(read_before) { sink = at<char>(filled(21), -1); }
MISUSE(read_astride) { sink = at<int>(filled(22), 19); }
MISUSE(read_empty) { sink = at<char>(fresh(0), 0); }
MISUSE(write_after) { at<long>(filled(24), 32) = 0; }
MISUSE(write_astride) { at<long>(filled(25), 24) = 0; }
MISUSE(write_after_large) { at<char>(filled(50000), 50015) = 0; }
MISUSE(write_before_large) { at<char>(filled(50001), -16) = 0; }
MISUSE(write_after_aligned) { at<char>(static_cast<char *>(aligned_alloc(256, 512)), 512) = 0; }
MISUSE(read_freed) { sink = at<short>(stale(30), 28); }
MISUSE(write_freed_large) { at<int>(stale(3000000), 2000000) = 0; }
MISUSE(read_freed_later) {
    char *block = stale(31);
    for (int i = 0; i < 10000; i++) free(fresh(31));
    filled(31);
    sink = at<char>(block, 3);
}
MISUSE(read_reallocated) {
    char *block = filled(33);
    hide(realloc(hide(block), 34));
    sink = at<char>(block, 0);
}
// The loop is hot before it goes wrong.
MISUSE(read_after_in_loop) {
    char *block = filled(1000);
    for (long i = 0; i < hide(101000); i++) sink = at<char>(block, i % 1010);
}
MISUSE(copy_into_short) { memcpy(fresh(40), roomy, hide(41)); }
MISUSE(copy_from_short) { memcpy(hide(roomy), filled(41), hide(42)); }
MISUSE(text_into_short) { strcpy(fresh(10), hide("0123456789")); }
MISUSE(text_unterminated) { strcpy(hide(roomy), filled(42)); }
MISUSE(length_of_freed) {
    char *text = strdup("gone");
    free(hide(text));
    sink = strlen(text);
}
MISUSE(compare_unterminated) { sink = strncmp(hide("xxxxxxxxxx"), filled(9), hide(10)); }
MISUSE(wide_unterminated) { sink = wcslen(reinterpret_cast<wchar_t *>(filled(44))); }
MISUSE(send_short) { sink = write(null_file(), filled(45), 46); }
MISUSE(receive_short) { sink = read(null_file(), fresh(46), 47); }
MISUSE(send_unwritten) {
    char *block = fresh(47);
    memset(block, 0, hide(40));
    sink = write(null_file(), block, 47);
}
MISUSE(branch_on_unwritten) {
    if (at<int>(fresh(48), 8) == 12345) puts("");
}
MISUSE(free_twice) { free(stale(50)); }
MISUSE(free_large_twice) { free(stale(50002)); }
MISUSE(free_inside) { free(hide(fresh(51) + 16)); }
MISUSE(free_global) { free(hide(roomy)); }
MISUSE(free_wild) {
    for (uintptr_t address : {1UL, 1UL << 40, 1UL << 47, ~15UL})
        free(reinterpret_cast<void *>(hide(address)));
}
MISUSE(free_mapping) { free(hide(mmap(nullptr, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))); }
MISUSE(realloc_freed) { sink = !realloc(stale(52), 100); }
MISUSE(delete_malloced) { operator delete(fresh(53)); }
MISUSE(delete_array) { operator delete(hide(operator new[](54))); }
MISUSE(realloc_new) { hide(realloc(hide(operator new(55)), 100)); }

// One line reads the same unwritten byte, which makes its loop hot.
__attribute__((always_inline)) inline void decide(int value) {
    if (value == 123) puts("");
}
MISUSE(reread_unwritten) {
    char *block = fresh(60);
    for (int i = 0; i < hide(5000); i++) decide(at<char>(block, 7));
}
MISUSE(increment_unwritten) { decide(__atomic_fetch_add(&at<int>(fresh(61), 4), 1, __ATOMIC_RELAXED)); }
MISUSE(in_thread) {
    pthread_t thread;
    pthread_create(
        &thread, nullptr, [](void *) -> void * { return read_after(), nullptr; }, nullptr);
    pthread_join(thread, nullptr);
}

// 1,024 call stacks.
__attribute__((noipa)) static void descend(int depth) {
    if (!depth) return decide(at<char>(fresh(62), 0));
    descend(depth - 1);
    descend(depth - 1);
    sink = 0;
}
MISUSE(flood) { descend(10); }

MISUSE(behave) {
    sink = at<long>(filled(20), 16);  // An aligned word may hang over the end.
    sink = at<int>(static_cast<char *>(realloc(calloc(16, 1), 5000)), 12);
    char *partly = fresh(16);
    at<char>(partly, 3) = 0;
    sink = at<long>(partly, 0);
    memcpy(hide(roomy), fresh(100), hide(100));
    sink = !memchr(filled(5), 'x', hide(100)) + strncmp(filled(5), hide("xy"), hide(100)) +
           strnlen(filled(5), hide(5));
    sink = read(open("/dev/zero", O_RDONLY), partly + 8, 8);
    sink = at<int>(partly, 12);
    sink = !malloc(hide(SIZE_MAX / 2 - 10)) + !realloc(fresh(1), hide(SIZE_MAX / 2 - 10));
    struct alignas(64) line {
        char bytes[64];
    };
    delete hide(new line);
    delete[] hide(new line[3]);
    delete[] hide(new (std::nothrow) char[3]);
    for (int i = 0; i < 60; i++) free(fresh(hide(1 << 20)));
}
// NOLINTEND

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, argv[i]))();
    puts("done");
}
