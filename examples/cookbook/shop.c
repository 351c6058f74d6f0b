// A toy shop with a fault for each question of the guide and the cookbook. Its argument counts the orders.
#include <memq.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { PRODUCTS = 2000, RECEIPT_CAPACITY = 1024, CLERKS = 2 };

struct product {
    long price;
    char description[112];
    long stock;
    long supplier;
};

struct order {
    struct order *next;
    char *receipt;
};

static struct product *catalogue;
static struct order *history;
static volatile long shelves_counted[CLERKS];

static void *allocate(size_t size) {
    void *block = malloc(size);
    if (!block) abort();
    return block;
}

static void load_catalogue(void) {
    catalogue = allocate(PRODUCTS * sizeof *catalogue);
    for (int i = 0; i < PRODUCTS; i++) {
        catalogue[i].price = 100 + i % 900;
        catalogue[i].stock = 50;
        catalogue[i].supplier = i % 7;
    }
}

static void mark_up(void) {
    for (int i = 0; i < PRODUCTS; i++) catalogue[i].price += catalogue[i].stock < 50;
}

static long sell(int number) {
    struct product *product = &catalogue[number * 37 % PRODUCTS];
    product->stock--;
    return product->price;
}

static char *print_receipt(long price) {
    char *amount = allocate(32);
    snprintf(amount, 32, "%ld.%02ld", price / 100, price % 100);
    char *receipt = allocate(RECEIPT_CAPACITY);
    snprintf(receipt, RECEIPT_CAPACITY, "Paid %s", amount);
    free(amount);
    return receipt;
}

static void take_order(int number) {
    struct order *order = allocate(sizeof *order);
    *order = (struct order){.next = history, .receipt = print_receipt(sell(number))};
    history = order;
}

static void refund_latest(void) {
    struct order *order = history;
    history = order->next;
    free(order);  // Its receipt is lost.
}

static void *count_shelves(void *clerk) {
    for (int i = 0; i < PRODUCTS; i++) shelves_counted[(long)clerk] += catalogue[i].stock;
    return NULL;
}

static void take_stock(void) {
    pthread_t clerks[CLERKS];
    for (long i = 0; i < CLERKS; i++) pthread_create(&clerks[i], NULL, count_shelves, (void *)i);
    for (long i = 0; i < CLERKS; i++) pthread_join(clerks[i], NULL);
}

static long sum_prices(void) {
    long sum = 0;
    for (int i = 0; i <= PRODUCTS; i++) sum += catalogue[i].price;  // One too many.
    return sum;
}

int main(int argc, char **argv) {
    long orders = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
    MEMQ_PHASE("load");
    load_catalogue();

    MEMQ_PHASE("serve");
    for (int number = 1; number <= orders; number++) {
        take_order(number);
        if (number % 100 == 0) refund_latest();
        if (number % 50 == 0) mark_up();
    }

    MEMQ_PHASE("close");
    take_stock();
    printf("%ld in stock, listed at %ld\n", shelves_counted[0], sum_prices());
    free(catalogue);
    return 0;
}
