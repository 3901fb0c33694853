// A whole client in C. It walks along the map's top wall, and then stays until it has frozen a rival and been frozen.
//
//     duel SERVER NAME LANE RIVAL
//
// It plays the game in tests/yard. Each player needs a lane of their own along the wall: 0, 1 or 2.

#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tickwright.h"

enum { ITEMS_MAX = 256, TEXT_BYTES_MAX = 256, LANE_M = 5, WALK_M = 3 };
// The wall is 1 m thick, and the body touches it.
static const float AT_WALL_M = 1.4f;

static TwClient client;
static bool has_frozen, was_frozen;

static TwResult check(TwResult result) {
    if (result < 0) {
        char message[TEXT_BYTES_MAX];
        tw_error_message(message, sizeof message);
        fprintf(stderr, "duel: %s\n", message);
        exit(1);
    }
    return result;
}

// How many items of a list have been written.
static int written(TwResult count) { return check(count) < ITEMS_MAX ? count : ITEMS_MAX; }

static TwPlayer player(void) {
    TwPlayer state;
    check(tw_player(client, &state));
    return state;
}

static TwState next_frame(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000000 / 60}, NULL);
    TwState state = check(tw_update(client));
    static TwEvent events[ITEMS_MAX];
    for (int index = 0, count = written(tw_events(client, events, ITEMS_MAX)); index < count; index++) {
        const TwEffect *effect = &events[index].data.effect;
        if (events[index].kind == TW_EVENT_KIND_EFFECT && effect->kind == TW_EFFECT_KIND_BUFF) {
            has_frozen |= effect->caster == player().unit;
            was_frozen |= effect->target == player().unit;
        }
    }
    return state;
}

static TwLink link_state(void) {
    TwLink link;
    check(tw_link(client, &link));
    return link;
}

// Says whether that took no correction.
static bool walk_along_wall(float from_m) {
    check(tw_go_to(client, from_m, AT_WALL_M + 0.5f));
    while (player().confirmed_m.x > from_m + 0.1f || player().confirmed_m.y > AT_WALL_M + 0.6f) next_frame();

    uint64_t corrections = link_state().correction_count;
    // The goal is behind the wall, so the unit presses against it all the way.
    check(tw_walk_to(client, from_m + WALK_M + 1, -1));
    while (player().confirmed_m.x < from_m + WALK_M || player().confirmed_m.y > AT_WALL_M + 0.05f) next_frame();
    check(tw_walk(client, 0, 0));
    return link_state().correction_count == corrections;
}

// Gives 0 if nobody in view has that name.
static uint64_t find_unit(const char *wanted) {
    static TwUnit units[ITEMS_MAX];
    for (int index = 0, count = written(tw_units(client, units, ITEMS_MAX)); index < count; index++) {
        char name[TEXT_BYTES_MAX];
        if (tw_name(client, TW_OF_UNIT, units[index].id, name, sizeof name) >= 0 && strcmp(name, wanted) == 0) {
            return units[index].id;
        }
    }
    return 0;
}

static void cast_if_ready(TwRow skill, uint64_t target) {
    TwSkill skills[ITEMS_MAX];
    for (int index = 0, count = written(tw_skills(client, skills, ITEMS_MAX)); index < count; index++) {
        if (skills[index].id == skill && skills[index].wait_ms == 0 && player().cast_skill == TW_NO_ROW) {
            check(tw_cast(client, skill, &(TwTarget){.kind = TW_TARGET_KIND_UNIT, .unit = target}));
        }
    }
}

int main(int count, char **arguments) {
    if (count != 5) {
        fputs("usage: duel SERVER NAME LANE RIVAL\n", stderr);
        return 2;
    }
    const char *name = arguments[2], *rival = arguments[4];
    client = check(tw_join(&(TwLogin){.server = arguments[1], .name = name, .secret = "a duellist's secret"}));
    while (next_frame() != TW_STATE_PLAYING) {}

    while (!walk_along_wall((float)(1 + LANE_M * atoi(arguments[3])))) {
        // A machine that stalls makes inputs or a freeze late. That says nothing about the wall, so it walks again.
        if (link_state().latest_correction_cause == TW_SURPRISE_BODIES) {
            fprintf(stderr, "duel: %s was corrected by %.2f m\n", name, link_state().latest_correction_m);
            return 1;
        }
    }
    printf("%s walked along the wall with no correction\n", name);

    TwRow frostbolt = check(tw_find(client, TW_OF_SKILL, "frostbolt"));
    while (!has_frozen || !was_frozen) {
        uint64_t target = find_unit(rival);
        if (target != 0 && !has_frozen) cast_if_ready(frostbolt, target);
        next_frame();
    }
    printf("%s froze %s, and was frozen\n", name, rival);
    return check(tw_leave(client));
}
