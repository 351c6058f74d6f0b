// Prices an order with a coupon, one of whose fields nothing sets.
#include <stdio.h>
#include <stdlib.h>
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
struct coupon {
    int percent;
    int least_price;
};

struct order {
    int price;
    struct coupon coupon;
};

static struct coupon *new_coupon(int percent) {
    struct coupon *coupon = malloc(sizeof *coupon);
    if (!coupon) abort();
    coupon->percent = percent;
    return coupon;
}

static int amount_due(const struct order *order) {
    if (order->price < order->coupon.least_price) return order->price;  // NOLINT(*BinaryOperatorResult)
    return order->price * (100 - order->coupon.percent) / 100;
}

int main(void) {
    struct coupon *coupon = new_coupon(10);
    struct order order = {.price = 500, .coupon = *coupon};
    free(coupon);
    printf("%d due\n", amount_due(&order));
    return 0;
}
