// Loops whose dependence an optimiser can hide. `unsafe` must be serial or NULL; the others only look alike.
#define KEPT __attribute__((noinline))
#define EACH for (int i = 0; i < n; i++)
#define AFTER_FIRST for (int i = 1; i < n; i++)

enum { N = 256 };
int ints[N + 8], out[N + 8];
long longs[N + 8];

KEPT void unsafe_counts_on(int *p, int n) { EACH p[i + 1] = p[i] + 1; }
KEPT void unsafe_counts_down(long *p, int n) {
    for (int i = n; i > 0; i--) p[i - 1] = p[i] - 3;
}
KEPT void unsafe_steps_on(int step, int n) { AFTER_FIRST out[i] = out[i - 1] + step; }
KEPT void unsafe_copies_on(int *p, int n) { AFTER_FIRST p[i] = p[i - 1]; }
KEPT void unsafe_known_start(int *p, int n) {
    p[0] = 7;
    AFTER_FIRST p[i] = p[i - 1] + 2;
}
KEPT int unsafe_alternates(int n) {
    int value = 0;
    EACH value = ints[i] - value;
    return value;
}
KEPT int unsafe_alternates_fixed_trips(void) {
    int value = 0;
    for (int i = 0; i < N; i++) value = ints[i] - value;
    return value;
}
KEPT int unsafe_alternates_with_counter(int n) {
    int value = 0;
    EACH value = i * i - value;
    return value;
}
KEPT void unsafe_flips_sign(long sign, int n) {
    EACH {
        longs[i] += sign;
        sign = -sign;
    }
}
KEPT double unsafe_series(int n) {
    double sum = 0, sign = 1;
    EACH {
        sum += sign / (2 * i + 1);
        sign = -sign;
    }
    return sum;
}
KEPT void unsafe_toggles(int n) {
    int odd = 0;
    EACH {
        longs[i] += odd;
        odd ^= 1;
    }
}
KEPT void unsafe_swaps(long one, long other, int n) {
    EACH {
        long added = one;
        longs[i] += added;
        one = other;
        other = added;
    }
}
KEPT void unsafe_far_back(int *p, int n) { EACH p[i + 8] = p[i] / 2 + ints[i]; }
KEPT int unsafe_adds_first(int at) {
    int a[N];
    __builtin_memcpy(a, ints, sizeof a);
    a[0] = 2;
    for (int i = 0; i < N; i++) a[i] = a[i] + a[0];
    return a[at];
}
KEPT void unsafe_first_differs(int *restrict to, const int *from, int n) {
    int extra = 100;
    EACH {
        to[i] = from[i] + extra;
        extra = 1;
    }
}

KEPT void parallel_with_boundary(int *restrict to, const int *from, int n) {
    to[0] = from[0];
    AFTER_FIRST to[i] = from[i] * 3;
}
KEPT void parallel_formula(int *p, int n) {
    int first = ints[0];
    EACH p[i] = first + i;
}
KEPT int reduction_subtracts(int n) {
    int value = 0;
    EACH value -= ints[i];
    return value;
}

int main(void) {
    int n = N;
    __asm__("" : "+r"(n));  // Hides the number from the compiler.
    EACH ints[i] = (i * 37 + 11) % 101;
    unsafe_counts_on(out, n), unsafe_counts_down(longs, n), unsafe_steps_on(n, n), unsafe_copies_on(out, n);
    unsafe_known_start(out, n), unsafe_flips_sign(n, n), unsafe_first_differs(out, ints, n);
    unsafe_toggles(n), unsafe_swaps(n, n + 1, n), unsafe_far_back(out, n - 1);
    parallel_with_boundary(out, ints, n), parallel_formula(out, n);
    out[0] = unsafe_alternates(n) + unsafe_alternates_fixed_trips() + unsafe_alternates_with_counter(n) +
             unsafe_adds_first(n / 2) + reduction_subtracts(n) + unsafe_series(n);
    return 0;
}
