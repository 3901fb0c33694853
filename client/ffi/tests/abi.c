// What a C program sees of bad handles, and of a game's own types. Usage: abi SERVER NAME, with tests/yard/server.rs.

#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "tickwright.h"

enum { EVENTS_MAX = 64 };

static char text[256];

static TwState next_frame(TwClient client) {
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    TwResult state = tw_update(client);
    assert(state >= 0);
    return state;
}

static double number_at(TwClient client, TwOf of, uint64_t id, const char *path) {
    double number;
    assert(tw_number(client, of, id, path, &number) == 0);
    return number;
}

static void refuses(TwClient handle) {
    TwUnit unit;
    assert(tw_update(handle) == TW_ERROR_BAD_HANDLE);
    assert(tw_units(handle, &unit, 1) == TW_ERROR_BAD_HANDLE);
    assert(tw_leave(handle) == TW_ERROR_BAD_HANDLE);
    assert(tw_error_message(text, sizeof text) > 0 && strstr(text, "is not an open client"));
}

static void refuses_bad_arguments(TwClient client) {
    assert(tw_join(NULL) == TW_ERROR_BAD_ARGUMENT);
    assert(tw_units(client, NULL, 1) == TW_ERROR_BAD_ARGUMENT);
    assert(tw_player(client, NULL) == TW_ERROR_BAD_ARGUMENT);
    assert(tw_say(client, TW_CHANNEL_WORLD, NULL, "\xff") == TW_ERROR_BAD_ARGUMENT);
    assert(tw_say(client, 99, NULL, "hello") == TW_ERROR_BAD_ARGUMENT);
}

static void exchanges_the_games_own_types(TwClient client) {
    TwPlayer player;
    assert(tw_player(client, &player) == 0);
    assert(tw_send(client, "Deposit", "{\"coins\": -7, \"motto\": \"på vakt\", \"keys\": [3, 4]}") == 0);

    for (bool has_receipt = false; !has_receipt;) {
        TwEvent events[EVENTS_MAX];
        next_frame(client);
        TwResult count = tw_events(client, events, EVENTS_MAX);
        assert(count >= 0 && count <= EVENTS_MAX);
        for (int index = 0; index < count; index++) {
            if (events[index].kind != TW_EVENT_KIND_CUSTOM) continue;
            has_receipt = true;
            assert(tw_name(client, TW_OF_EVENT, index, text, sizeof text) > 0 && strcmp(text, "Receipt") == 0);
            assert(number_at(client, TW_OF_EVENT, index, "Receipt.unit") == (double)player.unit);
            assert(tw_json(client, TW_OF_EVENT, index, "Receipt.coins", text, sizeof text) == 2);
            assert(strcmp(text, "-7") == 0);
        }
    }
    while (tw_text(client, TW_OF_UNIT, player.unit, "Satchel.motto", text, sizeof text) == TW_ERROR_ABSENT) {
        next_frame(client);
    }
    assert(strcmp(text, "på vakt") == 0);
    assert(number_at(client, TW_OF_UNIT, player.unit, "Satchel.keys.1") == 4);
}

int main(int count, char **arguments) {
    assert(count == 3 && tw_abi_version() == TW_ABI_VERSION);
    TwLogin login = {.server = arguments[1], .name = arguments[2], .secret = "a tester's secret"};
    TwClient client = tw_join(&login);
    assert(client > 0);
    while (next_frame(client) != TW_STATE_PLAYING) {}

    refuses_bad_arguments(client);
    exchanges_the_games_own_types(client);
    refuses(0);
    refuses(-1);
    refuses(client + 1);
    assert(tw_leave(client) == 0);
    TwClient later = tw_join(&login);
    refuses(client);
    assert(tw_leave(later) == 0);
    printf("%s passed\n", arguments[2]);
}
