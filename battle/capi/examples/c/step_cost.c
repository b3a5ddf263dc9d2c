// The C side of ../step_cost.rs, which says what is read and printed.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <retick.h>

static void check(RetickStatus status) {
    if (status != RETICK_OK) {
        fprintf(stderr, "step_cost: %s\n", retick_last_error());
        exit(EXIT_FAILURE);
    }
}

static int64_t nanoseconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static double total(const RetickVec2 *at, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += at[i].x + at[i].y;
    return sum;
}

int main(int count, char **arguments) {
    if (count != 3) return EXIT_FAILURE;
    RetickConfig config = {
        .size = sizeof config,
        .scenario = "stress",
        .units = (uint32_t)atoi(arguments[1]),
        .threads = (uint32_t)atoi(arguments[2]),
    };
    RetickBattle *battle;
    RetickWorld *world;
    check(retick_battle_create(&config, &battle));
    check(retick_battle_world(battle, &world));

    RetickTerm positions = {RETICK_TYPE_POSITION, RETICK_READ};
    for (int ticks; scanf("%d", &ticks) == 1;) {
        double sum = 0;
        int64_t start = nanoseconds();
        for (int tick = 0; tick < ticks; tick++) {
            check(retick_battle_step(battle));
            RetickBatch batch = {.size = sizeof batch};
            do {
                check(retick_world_query(world, &positions, 1, &batch));
                sum += total(batch.columns[0], batch.count);
            } while (batch.count > 0);
        }
        int64_t took = nanoseconds() - start;
        uint64_t bits, checksum;
        memcpy(&bits, &sum, sizeof bits);
        check(retick_battle_checksum(battle, &checksum));
        printf("%" PRId64 " %" PRIu64 " %" PRIu64 " 0\n", took, bits, checksum);
        fflush(stdout);
    }
    check(retick_battle_destroy(battle));
    return EXIT_SUCCESS;
}
