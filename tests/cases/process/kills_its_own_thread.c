// SIGKILL by tkill, as musl's raise sends it, ends the run as any other SIGKILL does.
// cc: -O1 -D_GNU_SOURCE
// exit: 137
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) { return (int)syscall(SYS_tkill, gettid(), SIGKILL); }

// query: SELECT state FROM process
// expect: killed
