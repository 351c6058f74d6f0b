#include "memq/native/collector/requests.h"

#include <linux/futex.h>
#include <signal.h>
#include <unistd.h>

#include "memq/native/collector/fork.h"
#include "memq/native/collector/modules.h"
#include "memq/native/collector/options.h"
#include "memq/native/collector/program.h"
#include "memq/native/collector/stillness.h"
#include "memq/native/collector/threads.h"
#include "memq/native/collector/tracer.h"
#include "memq/process/gate.h"
#include "memq/process/host.h"
#include "memq/process/link.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/run/threads.h"

// The server takes the gate while the collector waits for its answer, and so cannot ask it to catch up.
static struct link_reply ask_while_still(enum link_verb verb, const char *text, size_t size) {
    link_is_up();
    tracer_follow_user();
    stillness_begin(STILL_FOR_A_LOOK);
    gate_settle(true);
    struct link_reply reply = link_ask_aloud((struct link_request){.verb = verb, .size = size}, text);
    gate_settle(false);
    free(reply.body);
    return reply;
}

static void save_and_part(void) {
    ask_while_still(LINK_FINISH, NULL, 0);
    link_close();
}

static bool is_interrupted(void) {
    return program_number("status", "\nShdPnd:", 16) & (1 << (SIGINT - 1) | 1 << (SIGTERM - 1));
}

// A client may end the pause, and so do SIGINT and SIGTERM, which the program then gets.
static void sit_out_pause(void) {
    stillness_begin(STILL_FOR_A_PAUSE);
    gate_settle(true);
    unsigned depth = gate_step_out();
    for (struct link_patience patience = {0}; shared_load(GATE->paused);) {
        system_call(futex, &GATE->paused, FUTEX_WAIT, 1,
                    &(struct timespec){.tv_nsec = LINK_POLL_MS * 1000000L});
        if (is_interrupted() || !program_is_there() || !link_is_worth_waiting(&patience))
            shared_store(GATE->paused, 0);
    }
    gate_step_in(depth);
    gate_settle(false);
}

static void pause_program(const char *where) {
    if (!link_is_up()) return;
    shared_store(GATE->paused, 1);
    host_warn("paused %s; to go on: memq shell %d, then .resume", where, RUN->pid);
    sit_out_pause();
}

static void finish(int status) {
    if (options.pauses_at_exit) pause_program("at exit");
    host_become_independent();
    RUN->exit_code = status;
    RUN->state = RUN_EXITED;
    save_and_part();
}

static void answer(struct source *source) {
    struct link_reply reply = {.succeeded = true};
    switch (source->request.extra) {
    case REQUEST_MODULES:
        tracer_follow_user();
        modules_update((struct heap_event){NOW->clock, source->thread, 0}, program_maps(), false);
        break;
    case REQUEST_NEW_USER: tracer_follow_user(); break;
    case REQUEST_EXEC: RUN->state = RUN_EXEC; break;
    case REQUEST_EXEC_FAILED: RUN->state = RUN_RUNNING; break;
    case REQUEST_EXIT: finish(source->request.address); break;
    case REQUEST_START: pause_program("at the start"); break;
    case REQUEST_PAUSE: pause_program("by MEMQ_PAUSE"); break;
    case REQUEST_SAVE: reply = ask_while_still(LINK_SAVE, source->data.items, source->data.count); break;
    case REQUEST_QUERY: reply = ask_while_still(LINK_QUERY, source->data.items, source->data.count); break;
    default: break;
    }
    if (stillness_is_on()) stillness_end();
    sources_answer(source, reply.succeeded, reply.value);
}

static void catch_up(void) {
    uint32_t asked = shared_load(GATE->asked);
    bool is_asked = asked != GATE->answered;
    if (shared_load(GATE->wants_stillness)) {
        if (is_asked) stillness_begin(STILL_FOR_A_LOOK);
    } else if (stillness_is_on()) {
        stillness_end();
    }
    if (!is_asked) return;
    if (!stillness_is_on()) {
        sources_drain(NULL, 0);
        threads_sweep(false);
        threads_read_names();
    }
    shared_store(GATE->answered, asked);
    system_call(futex, &GATE->answered, FUTEX_WAKE, 1);
}

bool requests_serve(void) {
    static uint64_t checked_at;
    if (!fork_is_borrowing() && NOW->clock - checked_at > nanoseconds(1, 0) / 4 && !stillness_is_on()) {
        link_is_up();
        checked_at = NOW->clock;
        tracer_follow_user();
        threads_sweep(true);
    }
    if (shared_load(GATE->paused)) sit_out_pause();
    catch_up();
    for (uint32_t i = 0; i < source_count && !(stillness_is_on() && shared_load(GATE->wants_stillness));
         i++) {
        struct source *source = sources[i];
        if (!source->is_asking) continue;
        if (source->request.extra == REQUEST_FORK)
            fork_follow(source);
        else
            answer(source);
        if (RUN->state == RUN_EXITED) return false;
    }
    return true;
}
