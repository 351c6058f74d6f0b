// Keeps a query from disturbing the system calls that would notice a stop.
//
// After a stop by ptrace, the kernel restarts most calls as if nothing had happened. But it cuts a long write
// short, and starts a timeout again or fails with EINTR. So a thread in such a call is not stopped. It leaves
// its registers on its stack for the leak scan, and when the call returns, waits until the scan is over.
#pragma once

void waits_init(void);
