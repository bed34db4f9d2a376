/* The loops of loops.py on GMP's mpz: loops OPERATION FILE TURNS. Prints what that prints. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <gmp.h>

enum { REPEATS = 5, SHIFT = 37 };

typedef struct {
    mpz_t x, y, m, first, second;
} Numbers;

/* Each leaves its result in x. */
typedef void Loop(long turns, Numbers *n);

static void add(long turns, Numbers *n)
{
    while (turns--)
        mpz_add(n->x, n->x, n->y);
    mpz_add(n->x, n->x, n->m);
}

static void multiply(long turns, Numbers *n)
{
    while (turns--) {
        mpz_addmul(n->m, n->x, n->y);
        mpz_add_ui(n->x, n->x, 1);
    }
    mpz_swap(n->x, n->m);
}

static void square(long turns, Numbers *n)
{
    while (turns--) {
        mpz_mul(n->first, n->x, n->x);
        mpz_add(n->m, n->m, n->first);
        mpz_add_ui(n->x, n->x, 1);
    }
    mpz_add(n->x, n->m, n->y);
}

static void divide(long turns, Numbers *n)
{
    mpz_mul(n->x, n->x, n->y);
    while (turns--) {
        mpz_fdiv_qr(n->first, n->second, n->x, n->m);
        mpz_add(n->y, n->y, n->first);
        mpz_add(n->x, n->x, n->second);
    }
    mpz_add(n->x, n->x, n->y);
}

static void modmul(long turns, Numbers *n)
{
    while (turns--) {
        mpz_mul(n->first, n->x, n->y);
        mpz_mod(n->x, n->first, n->m);
    }
}

static void shift(long turns, Numbers *n)
{
    while (turns--) {
        mpz_mul_2exp(n->y, n->x, SHIFT);
        mpz_fdiv_q_2exp(n->x, n->y, SHIFT);
        mpz_add_ui(n->x, n->x, 1);
    }
    mpz_add(n->x, n->x, n->y);
    mpz_add(n->x, n->x, n->m);
}

static Loop *find_loop(const char *name)
{
    static const struct {
        const char *name;
        Loop *loop;
    } loops[] = {{"add", add},       {"multiply", multiply}, {"square", square},
                 {"divmod", divide}, {"modmul", modmul},     {"shift", shift}};
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        if (strcmp(loops[i].name, name) == 0)
            return loops[i].loop;
    return NULL;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int read_operands(const char *path, Numbers *n)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    int count = gmp_fscanf(file, "%Zx %Zx %Zx", n->x, n->y, n->m);
    fclose(file);
    return count;
}

int main(int argc, char **argv)
{
    Loop *loop = argc == 4 ? find_loop(argv[1]) : NULL;
    long turns = loop ? strtol(argv[3], NULL, 10) : 0;
    Numbers n;
    mpz_inits(n.x, n.y, n.m, n.first, n.second, NULL);
    double best = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        if (!loop || turns <= 0 || read_operands(argv[2], &n) != 3) {
            fputs("usage: loops OPERATION FILE TURNS\n", stderr);
            return 2;
        }
        double start = now();
        loop(turns, &n);
        double seconds = now() - start;
        best = repeat == 0 || seconds < best ? seconds : best;
    }
    printf("%ld %g %lu\n", turns, best / (double)turns, mpz_fdiv_ui(n.x, 1000000007));
    return 0;
}
