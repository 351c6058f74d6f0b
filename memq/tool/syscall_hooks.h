// The program's system calls: records the buffers that the kernel reads and writes, and lets the other
// hooks see each call.
#ifndef MEMQ_TOOL_SYSCALL_HOOKS_H
#define MEMQ_TOOL_SYSCALL_HOOKS_H

void syscall_hooks_register(void);

#endif
