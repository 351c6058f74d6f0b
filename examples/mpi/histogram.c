// Each rank draws samples, and rank 0 makes a histogram of them all.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 250000, BINS = 4 };

static int *new_samples(int count) {
    int *samples = malloc(count * sizeof *samples);
    if (!samples) abort();
    return samples;
}

static int *draw(unsigned seed) {
    int *samples = new_samples(SAMPLES);
    for (int i = 0; i < SAMPLES; i++) samples[i] = rand_r(&seed);
    return samples;
}

// Only the root's buffer is filled, but every rank allocates one.
static int *gather(const int *own, int ranks) {
    int *all = new_samples(ranks * SAMPLES);
    MPI_Gather(own, SAMPLES, MPI_INT, all, SAMPLES, MPI_INT, 0, MPI_COMM_WORLD);
    return all;
}

static void print_histogram(const int *samples, int count) {
    int bins[BINS] = {0};
    for (int i = 0; i < count; i++) bins[samples[i] % BINS]++;
    for (int i = 0; i < BINS; i++) printf("bin %d: %d\n", i, bins[i]);
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int *own = draw(rank), *all = gather(own, ranks);
    if (rank == 0) print_histogram(all, ranks * SAMPLES);
    free(own);
    free(all);
    return MPI_Finalize();
}
