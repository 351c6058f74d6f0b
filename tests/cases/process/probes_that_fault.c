// A runtime tests a pointer with a load whose value it never uses, and handles the fault.
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>

static sigjmp_buf caught;

static void on_fault(int signal) { siglongjmp(caught, signal); }

__attribute__((noipa)) static void with_dead_flags(const char *pointer) {
    __asm__ volatile("testb %%al, (%0)\njmp 1f\nud2\n1: xor %%eax, %%eax" : : "D"(pointer) : "rax", "cc");
}

__attribute__((noipa)) static void with_dead_value(const char *pointer) {
    __asm__ volatile("mov (%0), %%eax\nxor %%eax, %%eax" : : "D"(pointer) : "rax", "cc");
}

int main(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, NULL);
    if (!sigsetjmp(caught, 1)) return with_dead_flags(NULL), 1;
    if (!sigsetjmp(caught, 1)) return with_dead_value(NULL), 2;
    return 0;
}

// query: SELECT exit_code FROM process
// expect: 0
