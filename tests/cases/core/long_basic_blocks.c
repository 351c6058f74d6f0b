// A basic block ends only at a branch or a branch's target: not where it grows long, nor at an atomic.
static int counter;

// 1 instruction; then a loop of 153, three times round; then 70 and the return.
__attribute__((naked, noipa)) static void straight(__attribute__((unused)) int *word) {
    __asm__("mov $3, %eax\n"
            "1: .rept 100\n nop\n .endr\n lock incl (%rdi)\n .rept 50\n nop\n .endr\n dec %eax\n jnz 1b\n"
            ".rept 70\n nop\n .endr\n ret");
}

int main(void) {
    for (volatile int i = 0; i < 5; i++) straight(&counter);
    return 0;
}

// query: SELECT executions, instructions FROM basic_blocks WHERE function = 'straight' ORDER BY address
// expect: 5|5
// expect: 15|2295
// expect: 5|355
