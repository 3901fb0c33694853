// Times a frame from C, as client/benches/frame.rs does from Rust. benches/frame.sh runs both.

#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tickwright.h"

enum { FRAMES_PER_S = 60, WARM_UP_FRAMES = 180, FRAMES = 600, FRAMES_PER_TURN = 90, ITEMS_MAX = 1024 };

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void wait_for_frame(bool spins) {
    double due_us = now_us() + 1e6 / FRAMES_PER_S;
    if (!spins) nanosleep(&(struct timespec){.tv_nsec = 1000000000 / FRAMES_PER_S}, NULL);
    while (now_us() < due_us) {}
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int count, char **arguments) {
    static TwUnit units[ITEMS_MAX];
    static TwEvent events[ITEMS_MAX];
    static double frames_us[FRAMES];
    double total_us = 0, units_seen = 0;
    volatile double sink = 0;

    if (count != 3) {
        fputs("usage: frame SERVER spin|sleep\n", stderr);
        return 2;
    }
    TwClient client = tw_join(&(TwLogin){.server = arguments[1], .name = "c", .secret = "a stopwatch"});
    for (int frame = -WARM_UP_FRAMES; frame < FRAMES; frame++) {
        wait_for_frame(strcmp(arguments[2], "spin") == 0);
        double started_us = now_us(), sum = 0;
        tw_walk(client, frame / FRAMES_PER_TURN % 2 ? 1 : -1, 0);
        if (tw_update(client) < 0) {
            char message[256];
            tw_error_message(message, sizeof message);
            fprintf(stderr, "%s\n", message);
            return 1;
        }
        int unit_count = tw_units(client, units, ITEMS_MAX), event_count = tw_events(client, events, ITEMS_MAX);
        for (int index = 0; index < unit_count && index < ITEMS_MAX; index++) {
            sum += units[index].at_m.x + units[index].facing_radians + (float)units[index].health;
        }
        for (int index = 0; index < event_count && index < ITEMS_MAX; index++) {
            if (events[index].kind == TW_EVENT_KIND_HIT) sum += events[index].data.hit.amount;
        }
        sink += sum;
        if (frame >= 0) {
            total_us += frames_us[frame] = now_us() - started_us;
            units_seen += unit_count;
        }
    }
    qsort(frames_us, FRAMES, sizeof *frames_us, ascending);
    printf("C %s %.0f %.1f %.1f %.1f\n", arguments[2], units_seen / FRAMES, total_us / FRAMES, frames_us[FRAMES / 2],
           frames_us[FRAMES * 99 / 100]);
    return tw_leave(client);
}
