// `replaced` is called, but `successor` runs in its frame, as after a JIT compiler's on-stack replacement.
__asm__(".text\n"
        ".type replaced, @function\n"
        "replaced:\n"
        "    call divert\n"
        "    ud2\n"
        ".size replaced, . - replaced\n"
        ".type divert, @function\n"
        "divert:\n"
        "    lea 1f(%rip), %rax\n"
        "    mov %rax, (%rsp)\n"
        "    ret\n"
        ".size divert, . - divert\n"
        ".type successor, @function\n"
        "successor:\n"
        "    nop\n"
        "1:  dec %rdi\n"
        "    jnz 1b\n"
        "    ret\n"
        ".size successor, . - successor\n");

void replaced(long iterations);

int main(void) {
    replaced(10000);
    return 0;
}
