// The program's system calls: records the buffers that the kernel reads and writes, and lets the other
// hooks see each call.
#pragma once

void syscall_hooks_register(void);
