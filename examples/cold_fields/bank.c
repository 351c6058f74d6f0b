// A month at a small bank: interest accrues on every account each night, and a few customers get a letter.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ACCOUNTS = 10000, DAYS = 30, LETTER_EVERY = 1000 };

#ifndef SPLIT
struct account {
    long balance;  // in cents
    char name[56];
    char address[112];
    long accrued;
    int rate;  // in millionths a day
    int days_overdrawn;
    char notes[72];
};
#define CUSTOMER(account) (account)
#else
struct customer {
    char name[56];
    char address[112];
    char notes[72];
};
struct account {
    long balance;
    long accrued;
    int rate;
    int days_overdrawn;
    struct customer *customer;
};
#define CUSTOMER(account) (*(account).customer)
#endif

static struct account *open_accounts(void) {
    struct account *accounts = calloc(ACCOUNTS, sizeof *accounts);
#ifdef SPLIT
    struct customer *customers = calloc(ACCOUNTS, sizeof *customers);
    for (int i = 0; i < ACCOUNTS; i++) accounts[i].customer = &customers[i];
#endif
    for (int i = 0; i < ACCOUNTS; i++) {
        accounts[i].balance = i * 7919L % 500000 - 20000;
        accounts[i].rate = 50 + i % 40;
        strcpy(CUSTOMER(accounts[i]).name, "A customer");
        strcpy(CUSTOMER(accounts[i]).address, "An address");
    }
    return accounts;
}

static void accrue(struct account *accounts) {
    for (struct account *account = accounts; account < accounts + ACCOUNTS; account++) {
        account->accrued += account->balance * account->rate / 1000000;
        account->days_overdrawn += account->balance < 0;
    }
}

int main(void) {
    struct account *accounts = open_accounts();
    for (int day = 0; day < DAYS; day++) accrue(accounts);
    for (int i = 0; i < ACCOUNTS; i += LETTER_EVERY)
        printf("%s, %s: %ld\n", CUSTOMER(accounts[i]).name, CUSTOMER(accounts[i]).address,
               accounts[i].accrued);
}
