// One outermost loop in each function, whose name begins with its verdict. `unsafe` is serial or NULL.
// With an argument, one loop's arrays overlap, and another makes two trips.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
#define EACH for (int i = 0; i < n; i++)

enum { N = 64 };
int ints[2 * N], out[2 * N], bins[8], total, ticket, scratch[N];
double reals[2 * N], results[2 * N];
struct point {
    double x, y;
} points[N];

KEPT int twice(int x) { return 2 * x + ints[0]; }
KEPT static double half(int x) { return x / 2.0; }
KEPT void add_to(int *sum, int x) { *sum += x; }
KEPT int next_ticket(void) { return ++ticket; }
KEPT int read_total(void) { return total; }
KEPT void fetch(int *to, int i) { *to = ints[i]; }

KEPT void parallel_calls(int n) { EACH out[i] = twice(ints[i]); }
KEPT void parallel_libm(int n) { EACH results[i] = sin(reals[i]) + sqrt(reals[i]); }
KEPT void parallel_conditional(int n) { EACH if (ints[i] & 1) out[i] = i; }
KEPT void parallel_pointers(int *to, const int *from, const int *end) {
    while (from != end) *to++ = *from++ * 3;
}
KEPT void parallel_stepped(int n, int step) {
    for (int i = n - 1; i >= 0; i -= step) out[i] = ints[i] + 1;
}
KEPT void parallel_checked(int n) {
    EACH {
        if (ints[i] == -1) abort();
        out[i] = ints[i] + 1;
    }
}
KEPT void parallel_allocates(int n) {
    EACH {
        int *block = malloc(sizeof *block);
        if (!block) abort();
        fetch(block, i);
        out[i] = *block;
        free(block);
    }
}
KEPT void parallel_flat_index(int n) {
    int k = 0;
    EACH for (int j = 0; j < n / 32; j++) out[k++] = i + j;
}
KEPT void private_scratch(int n) {
    EACH {
        for (int j = 0; j < n; j++) scratch[j] = ints[j] * i;
        out[i] = scratch[i] + scratch[n - 1 - i];
    }
}
KEPT void private_local_buffer(int n) {
    int row[N];
    EACH {
        for (int j = 0; j < n; j++) row[j] = ints[j] * i;
        out[i] = row[i] + row[n - 1 - i];
    }
}

KEPT double reduction_across_calls(int n) {
    double sum = 0;
    EACH sum += sin(reals[i]);
    return sum;
}
KEPT double reduction_across_static_calls(int n) {
    double sum = 0;
    EACH sum += half(i);
    return sum;
}
KEPT double reduction_product(int n) {
    double product = 1;
    EACH product *= reals[i];
    return product;
}
KEPT int reduction_count(int n) {
    int count = 0;
    EACH if (ints[i] > 20) count++;
    return count;
}
KEPT int reduction_bits(int n) {
    int bits = 0;
    EACH bits ^= ints[i];
    return bits;
}
KEPT double reduction_greatest(int n) {
    double most = 0;
    EACH if (reals[i] > most) most = reals[i];
    return most;
}
KEPT int reduction_least(int n) {
    int least = 1000;
    EACH if (ints[i] < least) least = ints[i];
    return least;
}
KEPT void reduction_histogram(int n) { EACH bins[ints[i] & 7]++; }
KEPT void reduction_global(int n) { EACH total += ints[i]; }
KEPT void reduction_through_pointer(double *sum, const double *p, int n) { EACH *sum += p[i]; }
KEPT void reduction_in_callee(int n) { EACH add_to(&total, ints[i]); }
KEPT double reduction_nested(int n) {
    double sum = 0;
    EACH for (int j = 0; j < i; j++) sum += reals[i] * reals[j];
    return sum;
}
KEPT double reduction_two(int n) {
    double x = 0, y = 0;
    EACH x += points[i].x, y -= points[i].y;
    return x * y;
}

KEPT void serial_running_sum(int n) {
    int sum = 0;
    EACH out[i] = sum += ints[i];
}
KEPT void serial_sum_read_by_callee(int n) {
    EACH {
        total += ints[i];
        out[i] = read_total();
    }
}
KEPT void serial_sum_read_between_updates(int n) {
    EACH {
        add_to(&total, 1);
        out[i] = read_total();
        add_to(&total, ints[i]);
    }
}
KEPT void serial_sum_reset(int n) {
    EACH {
        if (i % 8 == 0) fetch(&total, 0);
        add_to(&total, ints[i]);
    }
}
KEPT void serial_ranks(int n) { EACH out[i] = bins[ints[i] & 7]++; }
KEPT double serial_horner(int n) {
    double value = 0;
    EACH value = value * 0.5 + reals[i];
    return value;
}
KEPT int serial_alternates(int n) {
    int value = 0;
    EACH value = ints[i] - value;
    return value;
}
KEPT int serial_position_of_greatest(int n) {
    int most = -1, where = 0;
    EACH if (ints[i] > most) most = ints[i], where = i;
    return where;
}
KEPT int serial_records(int n) {
    int most = -1, records = 0;
    EACH if (ints[i] > most) most = ints[i], records++;
    return records;
}
KEPT int serial_last_match(int n) {
    int last = -1;
    EACH if (ints[i] & 1) last = i;
    return last;
}
KEPT int serial_filter(int n) {
    int count = 0;
    EACH if (ints[i] & 1) out[count++] = i;
    return count;
}
KEPT int serial_search(int n, int key) {
    EACH if (ints[i] == key) return i;
    return -1;
}
KEPT void serial_differences(int *p, int n) {
    int previous = p[0];
    for (int i = 1; i < n; i++) {
        int present = p[i];
        p[i] = present - previous;
        previous = present;
    }
}
KEPT void serial_halves_next(double *p, int n) { EACH p[i] = p[i + 1] * 0.5; }
KEPT void serial_counts_on(int *p, int n) { EACH p[i + 1] = p[i] + 1; }
KEPT void serial_suffix_sums(int *p, int n) {
    EACH {
        int sum = 0;
        for (int j = i; j < n; j++) sum += p[j];
        p[i] = sum;
    }
}
KEPT void serial_scatter(int n) { EACH out[ints[i] & 7] = i; }
KEPT void serial_random(int n) { EACH out[i] = rand(); }  // NOLINT(cert-msc30-c,cert-msc50-cpp)
KEPT void serial_prints(int n) { EACH printf("%d\n", i); }
KEPT double serial_fixed_point(double x, int n) {
    EACH x = cos(x);
    return x;
}
KEPT void unsafe_tickets(int n) { EACH out[i] = next_ticket(); }
KEPT void unsafe_system_calls(int n) { EACH out[i] = write(STDOUT_FILENO, "", 0); }
KEPT long double unsafe_x87(int n) {
    long double value = 0;
    EACH value = value / 2 + reals[i];
    return value;
}
KEPT void unsafe_single_trip(int n) { EACH out[i] = twice(i); }

int main(int count, char **arguments) {
    (void)arguments;
    int n = N;
    __asm__("" : "+r"(n));  // Hides the number from the compiler.
    for (int i = 0; i < 2 * N; i++) reals[i] = ints[i] = (i * 37 + 11) % 101;
    parallel_calls(n), parallel_libm(n), parallel_conditional(n),
        parallel_pointers(count > 1 ? ints + 1 : out, ints, ints + n);
    parallel_stepped(n, count + 1), parallel_checked(n), parallel_allocates(n), parallel_flat_index(n);
    private_scratch(n), private_local_buffer(n);
    reduction_histogram(n), reduction_global(n), reduction_through_pointer(results, reals, n),
        reduction_in_callee(n);
    results[0] = reduction_across_calls(n) + reduction_across_static_calls(n) + reduction_product(n) +
                 reduction_count(n) + reduction_bits(n) + reduction_greatest(n) + reduction_least(n) +
                 reduction_nested(n) + reduction_two(n);
    serial_running_sum(n), serial_sum_read_by_callee(n), serial_sum_read_between_updates(n),
        serial_sum_reset(n);
    serial_ranks(n), serial_differences(out, n), serial_halves_next(results, n), serial_counts_on(out, n);
    serial_suffix_sums(out, n), serial_scatter(n), serial_random(n), serial_prints(n);
    results[1] = serial_horner(n) + serial_alternates(n) + serial_position_of_greatest(n) +
                 serial_records(n) + serial_last_match(n) + serial_filter(n) + serial_search(n, ints[40]) +
                 serial_fixed_point(n, n) + unsafe_x87(n);
    unsafe_tickets(n), unsafe_system_calls(n), unsafe_single_trip(count);
    return 0;
}
