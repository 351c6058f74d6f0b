// Draws an image, blurs it, and dithers it to black and white. Prints a checksum of the result.
#include <stdio.h>
#include <stdlib.h>

#define STAGE __attribute__((noinline))

enum { WIDTH = 256, HEIGHT = 192, RADIUS = 2, WINDOW = (2 * RADIUS + 1) * (2 * RADIUS + 1) };

STAGE static void draw(int image[HEIGHT][WIDTH]) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) image[y][x] = (x * x + y * y) / 64 % 256;
}

STAGE static void blur(int in[HEIGHT][WIDTH], int out[HEIGHT][WIDTH]) {
    for (int y = RADIUS; y < HEIGHT - RADIUS; y++) {
        for (int x = RADIUS; x < WIDTH - RADIUS; x++) {
            int sum = 0;
            for (int dy = -RADIUS; dy <= RADIUS; dy++)
                for (int dx = -RADIUS; dx <= RADIUS; dx++) sum += in[y + dy][x + dx];
            out[y][x] = sum / WINDOW;
        }
    }
}

STAGE static void dither(int image[HEIGHT][WIDTH]) {
    for (int y = 0; y < HEIGHT - 1; y++) {
        for (int x = 0; x < WIDTH - 1; x++) {
            int shade = image[y][x] < 128 ? 0 : 255, error = image[y][x] - shade;
            image[y][x] = shade;
            image[y][x + 1] += error / 2;
            image[y + 1][x] += error / 2;
        }
    }
}

STAGE static unsigned checksum(int image[HEIGHT][WIDTH]) {
    unsigned sum = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) sum = sum * 31 + image[y][x];
    return sum;
}

int main(void) {
    int(*sharp)[WIDTH] = calloc(HEIGHT, sizeof *sharp);
    int(*soft)[WIDTH] = calloc(HEIGHT, sizeof *soft);
    if (!sharp || !soft) abort();
    draw(sharp);
    blur(sharp, soft);
    dither(soft);
    printf("checksum %08x\n", checksum(soft));
    free(sharp);
    free(soft);
    return 0;
}
