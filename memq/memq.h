/* memq.h: lets a C or C++ program speak to memq while it is being profiled.
 *
 * Each macro costs a few instructions and does nothing outside memq. There is nothing to link. Define
 * NVALGRIND to compile them away.
 *
 * Unlike the rest of memq, this file may be included in any program, under any licence, without notice.
 */
#ifndef MEMQ_H
#define MEMQ_H

/* Keeps `long long` and the casts below quiet under -pedantic and -Wold-style-cast. */
#pragma GCC system_header

/* Names the object that holds `pointer`: its `name` in the table `objects`. */
#define MEMQ_NAME(pointer, name) MEMQ_TELL_(MEMQ_REQUEST_NAME_, pointer, name)

/* Says what that object is, as in "struct node": the `type` of its site. */
#define MEMQ_TYPE(pointer, type) MEMQ_TELL_(MEMQ_REQUEST_TYPE_, pointer, type)

/* Begins a row of `phases`, and ends the one before. */
#define MEMQ_PHASE(name) MEMQ_TELL_(MEMQ_REQUEST_PHASE_, name, 0)

/* Saves the profile as it is now. A relative path starts at the current directory. */
#define MEMQ_SAVE(path) ((void)memq_wait_(MEMQ_REQUEST_SAVE_, path, 0))

/* Holds the program until a client says `.resume`, or SIGINT or SIGTERM arrives. */
#define MEMQ_PAUSE() ((void)memq_wait_(MEMQ_REQUEST_PAUSE_, 0, 0))

/* Turns the counting of reads and writes off (0) or on (1). The states of bytes are tracked regardless. */
#define MEMQ_COUNTING(on) MEMQ_TELL_(MEMQ_REQUEST_COUNTING_, (on) ? 1 : 0, 0)

/* Runs `sql`, stores its first value in the long long at `value`, and returns 0. Returns non-zero, and
 * stores nothing, on an error, when there is no such value, or outside memq. */
#define MEMQ_QUERY(sql, value) memq_wait_(MEMQ_REQUEST_QUERY_, sql, value)

/* The rest is private. The numbers never change. */
enum {
    MEMQ_REQUEST_NAME_ = 0x4d510000,
    MEMQ_REQUEST_TYPE_,
    MEMQ_REQUEST_PHASE_,
    MEMQ_REQUEST_SAVE_,
    MEMQ_REQUEST_PAUSE_,
    MEMQ_REQUEST_COUNTING_,
    MEMQ_REQUEST_QUERY_
};

#define MEMQ_WORD_(value) ((__UINTPTR_TYPE__)(value))
#define MEMQ_TELL_(request, first, second)                                                                   \
    ((void)memq_request_(request, MEMQ_WORD_(first), MEMQ_WORD_(second)))

/* Returns 1 outside memq. */
static __inline__ __attribute__((always_inline)) int memq_request_(int request, __UINTPTR_TYPE__ first,
                                                                   __UINTPTR_TYPE__ second) {
    __UINTPTR_TYPE__ words[6] = {0, 0, 0, 0, 0, 0}, answer = 1;
    words[0] = MEMQ_WORD_(request);
    words[1] = first;
    words[2] = second;
#if defined(__x86_64__) && defined(__LP64__) && !defined(NVALGRIND)
    /* Four rotations that cancel out, then this exchange, are how any program calls on Valgrind. */
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
    if (answer) {
        /* The native recorder's library has this function. Going through the GOT keeps the linker from
         * deciding that nothing does. */
        int (*native)(const __UINTPTR_TYPE__ *);
        __asm__(".weak memq_native_request_; movq memq_native_request_@GOTPCREL(%%rip), %0" : "=r"(native));
        if (native) return native(words);
    }
#else
    (void)words;
#endif
    return answer != 0;
}

/* A real call, so that a leak scan can pass over what earlier calls left below the stack pointer. */
static __attribute__((noinline, unused)) int memq_wait_(int request, const char *text, long long *value) {
    long long answer = 0;
    if (memq_request_(request, MEMQ_WORD_(text), MEMQ_WORD_(&answer))) return 1;
    if (value) *value = answer;
    return 0;
}

#endif
