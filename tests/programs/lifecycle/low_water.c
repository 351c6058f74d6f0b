// The child's socket is ready, yet its read waits for a second byte, which only the parent can send.
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    int ends[2], status = 0;
    char bytes[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return 1;
    setsockopt(ends[0], SOL_SOCKET, SO_RCVLOWAT, &(int){sizeof bytes}, sizeof(int));
    if (write(ends[1], "a", 1) != 1) return 1;
    if (!fork()) _exit((int)read(ends[0], bytes, sizeof bytes));
    if (write(ends[1], "b", 1) != 1) return 1;
    wait(&status);
    printf("%d bytes\n", WEXITSTATUS(status));
    return 0;
}
