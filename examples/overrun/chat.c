// A chat server's table of users. One of them ends up with rights that nobody gave them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USERS = 1000 };

struct user {
    char nick[16];
    int rights;
    long messages;
};

static struct user *users[USERS];

static struct user *sign_up(int number) {
    struct user *user = calloc(1, sizeof *user);
    if (!user) exit(1);
    snprintf(user->nick, sizeof user->nick, "guest%d", number);
    user->rights = 1;
    return user;
}

static void change_nick(struct user *user, const char *nick) {
    strcpy(user->nick, nick);  // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
}

int main(void) {
    for (int i = 0; i < USERS; i++) users[i] = sign_up(i);
    for (int i = 0; i < USERS; i++) {
        if (i % 10 == 7) change_nick(users[i], i == 617 ? "the_night_owl_2000" : "owl");
        users[i]->messages++;
    }
    for (int i = 0; i < USERS; i++) {
        if (users[i]->rights != 1) printf("user %d has the rights %d\n", i, users[i]->rights);
        free(users[i]);
    }
    return 0;
}
