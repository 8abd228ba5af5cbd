/* Times the zone and signature kernels by dimension, instruction set and lane width.
 *
 *     bench_kernels [OPERATION...]
 */
#include "dbm/federation.h"
#include "dbm/signature.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { MOST_CLOCKS = 200, LARGEST = 16, BATCHES = 3, BATCH_NANOSECONDS = 500000 };

/* The inputs of every operation. Zones have lanes twice as wide as signatures. */
struct fixture {
    size_t lane_bytes;
    struct zone_space *space;
    struct zone *unclosed, *zone, *future, *guard, *result;
    struct federation federation, goals, obstacles;
    int32_t maxima[MOST_CLOCKS];
    struct clock_limits limits;
    const struct clock_limits *all_limits[MOST_CLOCKS];
    const struct signature_order *order;
    struct stepper *stepper;
    size_t signature_bytes;
    char *signature, *future_signature, *encoded, *bytes;
};

static const struct clock_assignment reset = {.clock = 1};
static const struct clock_assignment copy = {.clock = 1, .source = 2, .value = 1};

static void *checked(void *memory)
{
    if (!memory) {
        perror("bench_kernels");
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Bounds every difference loosely around a point, so that no entry is infinite. */
static void write_zones(struct fixture *fixture)
{
    struct zone_space *space = fixture->space;
    zone_unbounded(space, fixture->unclosed);
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            int64_t difference = (x ? 5 + (int64_t)x % 4 : 0) - (y ? 5 + (int64_t)y % 4 : 0);
            int64_t gap = x == y ? 0 : 2 + (int64_t)(7 * x + 13 * y) % 4;
            zone_set(space, fixture->unclosed, x, y, dbm_weak(difference + gap));
        }
    }
    zone_copy(space, fixture->zone, fixture->unclosed);
    zone_close(space, fixture->zone);
    zone_copy(space, fixture->future, fixture->zone);
    zone_up(space, fixture->future);
    zone_unbounded(space, fixture->guard);
    zone_constrain(space, fixture->guard, 1, 0, dbm_weak(6));
    zone_constrain(space, fixture->guard, 0, 2, dbm_weak(-7));
    federation_add(space, &fixture->goals, fixture->zone);
    federation_add(space, &fixture->obstacles, fixture->guard);
}

static void write_signatures(struct fixture *fixture)
{
    struct zone_space *space = fixture->space;
    fixture->limits = (struct clock_limits){0, LARGEST, LARGEST, NO_CEILING};
    for (size_t x = 1; x < space->dimension; x++) {
        fixture->all_limits[x] = &fixture->limits;
        fixture->maxima[x] = LARGEST / 2;
    }
    signature_from_zone(space, fixture->future, fixture->all_limits, fixture->lane_bytes,
                        fixture->future_signature);
    fixture->signature_bytes = signature_from_zone(space, fixture->zone, fixture->all_limits,
                                                   fixture->lane_bytes, fixture->signature);
    fixture->stepper->load(fixture->stepper, fixture->all_limits, fixture->signature);
    zone_encode(space, fixture->zone, fixture->encoded);
}

static void set_up(struct fixture *fixture, enum simd simd, size_t lane_bytes, size_t dimension)
{
    struct zone_space *space = checked(zone_space_new(simd, 2 * lane_bytes, dimension));
    size_t bytes = space->zone_bytes + SIGNATURE_SLACK;
    *fixture = (struct fixture){
        .lane_bytes = lane_bytes,
        .space = space,
        .unclosed = checked(zone_new(space)),
        .zone = checked(zone_new(space)),
        .future = checked(zone_new(space)),
        .guard = checked(zone_new(space)),
        .result = checked(zone_new(space)),
        .order = signature_order(simd, lane_bytes),
        .stepper = checked(stepper_new(simd, lane_bytes, dimension)),
        .signature = checked(calloc(bytes, 1)),
        .future_signature = checked(calloc(bytes, 1)),
        .encoded = checked(calloc(bytes, 1)),
        .bytes = checked(calloc(bytes, 1)),
    };
    write_zones(fixture);
    write_signatures(fixture);
}

static void tear_down(struct fixture *fixture)
{
    void *blocks[] = {fixture->unclosed,  fixture->zone,    fixture->future,
                      fixture->guard,     fixture->result,  fixture->stepper,
                      fixture->signature, fixture->encoded, fixture->future_signature,
                      fixture->bytes};
    for (size_t i = 0; i < COUNT(blocks); i++) {
        free(blocks[i]);
    }
    federation_release(&fixture->federation);
    federation_release(&fixture->goals);
    federation_release(&fixture->obstacles);
    zone_space_free(fixture->space);
}

static struct zone *fresh(struct fixture *fixture, const struct zone *zone)
{
    zone_copy(fixture->space, fixture->result, zone);
    return fixture->result;
}

static void subtract(struct fixture *fixture)
{
    federation_copy(fixture->space, &fixture->federation, &fixture->goals);
    federation_subtract(fixture->space, &fixture->federation, &fixture->obstacles);
}

static void step(struct fixture *fixture)
{
    const struct clock_atom guards[] = {clock_atom(1, true, dbm_weak(6)),
                                        clock_atom(2, false, dbm_weak(-7))};
    const struct clock_atom ceiling = clock_atom(1, true, dbm_weak(LARGEST));
    const struct clock_step edge = {.guards = guards,
                                    .guard_count = COUNT(guards),
                                    .assignments = &reset,
                                    .assignment_count = 1,
                                    .ceilings = &ceiling,
                                    .ceiling_count = 1,
                                    .delays = true};
    fixture->stepper->step(fixture->stepper, &edge, fixture->bytes);
}

/* Each is a name, whether its lanes are a zone's, and a call on the fixture `f`. */
/* clang-format off */
#define OPERATIONS(apply) \
    apply(copy, true, fresh(f, f->zone)) \
    apply(close, true, zone_close(f->space, fresh(f, f->unclosed))) \
    apply(constrain, true, zone_constrain(f->space, fresh(f, f->zone), 1, 0, dbm_weak(6))) \
    apply(intersect, true, zone_intersect(f->space, fresh(f, f->zone), f->guard)) \
    apply(hull, true, zone_hull(f->space, fresh(f, f->zone), f->guard)) \
    apply(includes, true, zone_includes(f->space, f->future, f->zone)) \
    apply(relation, true, zone_relation(f->space, f->future, f->zone)) \
    apply(up, true, zone_up(f->space, fresh(f, f->zone))) \
    apply(down, true, zone_down(f->space, fresh(f, f->zone))) \
    apply(free_clock, true, zone_free_clock(f->space, fresh(f, f->zone), 1)) \
    apply(reset, true, zone_assign(f->space, fresh(f, f->zone), &reset, 1)) \
    apply(unreset, true, zone_unassign(f->space, fresh(f, f->guard), &reset, 1)) \
    apply(copy_clock, true, zone_assign(f->space, fresh(f, f->zone), &copy, 1)) \
    apply(extrapolate, true, zone_extrapolate(f->space, fresh(f, f->zone), f->maxima)) \
    apply(encode, true, zone_encode(f->space, f->zone, f->bytes)) \
    apply(decode, true, zone_decode(f->space, f->result, f->encoded)) \
    apply(subtract, true, subtract(f)) \
    apply(predecessors, true, \
          federation_timed_predecessors(f->space, &f->federation, &f->goals, &f->obstacles)) \
    apply(sign, false, \
          signature_from_zone(f->space, f->zone, f->all_limits, f->lane_bytes, f->bytes)) \
    apply(rebuild, false, \
          signature_to_zone(f->space, f->result, f->all_limits, f->lane_bytes, f->signature)) \
    apply(compare, false, \
          f->order->compare(f->signature, f->future_signature, f->signature_bytes)) \
    apply(summarize, false, \
          f->order->summarize(f->signature, f->future_signature, f->signature_bytes)) \
    apply(load, false, f->stepper->load(f->stepper, f->all_limits, f->signature)) \
    apply(step, false, step(f))
/* clang-format on */

#define DEFINE_RUN(name, is_zone, call)                                                            \
    static void run_##name(struct fixture *f)                                                      \
    {                                                                                              \
        call;                                                                                      \
    }
OPERATIONS(DEFINE_RUN)

#define TABLE_ROW(name, is_zone, call) {#name, is_zone, run_##name},
static const struct operation {
    const char *name;
    bool is_zone;
    void (*run)(struct fixture *);
} operations[] = {OPERATIONS(TABLE_ROW)};

static double time_batch(const struct operation *operation, struct fixture *fixture, size_t calls)
{
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (size_t i = 0; i < calls; i++) {
        operation->run(fixture);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return 1e9 * (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec);
}

/* The best of a few batches, since noise only ever adds time. */
static double nanoseconds_per_call(const struct operation *operation, struct fixture *fixture)
{
    size_t calls = 1;
    while (time_batch(operation, fixture, calls) < BATCH_NANOSECONDS) {
        calls *= 2;
    }
    double best = INFINITY;
    for (int batch = 0; batch < BATCHES; batch++) {
        best = fmin(best, time_batch(operation, fixture, calls));
    }
    return best / (double)calls;
}

static void print_row(const struct operation *operation, enum simd simd, size_t lane_bytes,
                      const size_t *dimensions, size_t count)
{
    size_t bits = 8 * lane_bytes * (operation->is_zone ? 2 : 1);
    printf("| %-12s | %-8s | %4zu |", operation->name, simd_name(simd), bits);
    for (size_t i = 0; i < count; i++) {
        struct fixture fixture;
        set_up(&fixture, simd, lane_bytes, dimensions[i]);
        printf(" %8.0f |", nanoseconds_per_call(operation, &fixture));
        tear_down(&fixture);
    }
    putchar('\n');
}

static const struct operation *find_operation(const char *name)
{
    for (size_t i = 0; i < COUNT(operations); i++) {
        if (strcmp(operations[i].name, name) == 0) {
            return &operations[i];
        }
    }
    return NULL;
}

static int usage(void)
{
    fputs("usage: bench_kernels [OPERATION...]\noperations:", stderr);
    for (size_t i = 0; i < COUNT(operations); i++) {
        fprintf(stderr, " %s", operations[i].name);
    }
    fputc('\n', stderr);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static const size_t dimensions[] = {4, 8, 16, 32, 64, MOST_CLOCKS};
    for (int i = 1; i < argc; i++) {
        if (!find_operation(argv[i])) {
            return usage();
        }
    }
    printf("Nanoseconds a call, by dimension. Changing a zone includes copying it first.\n\n"
           "| Operation    | Set      | Bits |");
    for (size_t i = 0; i < COUNT(dimensions); i++) {
        printf(" %8zu |", dimensions[i]);
    }
    printf("\n| ------------ | -------- | ---: |");
    for (size_t i = 0; i < COUNT(dimensions); i++) {
        printf(" -------: |");
    }
    putchar('\n');
    for (size_t i = 0; i < (argc > 1 ? (size_t)argc - 1 : COUNT(operations)); i++) {
        const struct operation *operation = argc > 1 ? find_operation(argv[i + 1]) : &operations[i];
        for (enum simd simd = 0; simd <= simd_best(); simd++) {
            for (size_t lane_bytes = 1; lane_bytes <= 4; lane_bytes *= 2) {
                print_row(operation, simd, lane_bytes, dimensions, COUNT(dimensions));
            }
        }
    }
    return EXIT_SUCCESS;
}
