#include "picoql/net/hold.h"

#include "picoql/base/base.h"

static const double FIRST_PATIENCE_SECONDS = 0.05, LONGEST_SLICE_SECONDS = 0.1, CHECK_SECONDS = 0.02;

void picoql_hold_init(struct picoql_hold *hold, const struct picoql_server_options *host) {
    *hold = (struct picoql_hold){.host = host};
    pthread_mutex_init(&hold->mutex, NULL);
    pthread_cond_init(&hold->changed, NULL);
}

void picoql_hold_deinit(struct picoql_hold *hold) {
    pthread_cond_destroy(&hold->changed);
    pthread_mutex_destroy(&hold->mutex);
}

static bool is_shut(const struct picoql_hold *hold) {
    return hold->changing || (hold->members && hold->is_light && hold->outsiders);
}

static bool wait_for_turn(struct picoql_hold *hold, struct picoql_run *run) {
    for (double now; now = picoql_now(), is_shut(hold) || now < hold->closed_until;) {
        if (!picoql_run_in_time(run)) return false;
        double until =
            is_shut(hold) ? now + CHECK_SECONDS : picoql_min(now + CHECK_SECONDS, hold->closed_until);
        time_t whole = (time_t)until;
        struct timespec moment = {whole, (long)((until - (double)whole) * 1e9)};
        pthread_cond_clockwait(&hold->changed, &hold->mutex, CLOCK_MONOTONIC, &moment);
    }
    return true;
}

// The hooks run unlocked, so that those who wait can still give up.
static void begin_change(struct picoql_hold *hold) {
    hold->changing = true;
    pthread_mutex_unlock(&hold->mutex);
}

static void end_change(struct picoql_hold *hold) {
    pthread_mutex_lock(&hold->mutex);
    hold->changing = false;
    pthread_cond_broadcast(&hold->changed);
}

static bool take(struct picoql_hold *hold, struct picoql_run *run) {
    const struct picoql_server_options *host = hold->host;
    struct picoql_error error;
    picoql_fail(&error, PICOQL_ERROR_FAILED, "the program could not be held");
    bool may_be_light = host->hold_lightly && !run->needs_full_hold && !hold->outsiders;
    bool (*take_hold)(void *, struct picoql_error *) = may_be_light ? host->hold_lightly : host->hold;
    hold->is_light = may_be_light;
    begin_change(hold);
    if (host->prepare) host->prepare(host->context);
    bool ok = !take_hold || take_hold(host->context, &error);
    end_change(hold);
    hold->taken_at = picoql_now();
    hold->patience = FIRST_PATIENCE_SECONDS;
    if (!ok) run->error = error;
    return ok;
}

static void release(struct picoql_hold *hold) {
    begin_change(hold);
    if (hold->host->release) hold->host->release(hold->host->context);
    end_change(hold);
    double now = picoql_now();
    hold->closed_until = now + picoql_min((now - hold->taken_at) / 2, LONGEST_SLICE_SECONDS);
}

bool picoql_hold_enter(struct picoql_hold *hold, struct picoql_run *run, uint64_t *ticket) {
    pthread_mutex_lock(&hold->mutex);
    hold->outsiders += run->needs_full_hold;
    bool ok = wait_for_turn(hold, run) && (hold->members > 0 || take(hold, run));
    hold->outsiders -= run->needs_full_hold;
    if (ok) {
        bool opener = hold->members++ == 0;
        hold->seniors += opener;
        *ticket = hold->generation + !opener;
    }
    pthread_mutex_unlock(&hold->mutex);
    return ok;
}

void picoql_hold_leave(struct picoql_hold *hold, uint64_t ticket) {
    pthread_mutex_lock(&hold->mutex);
    hold->seniors -= ticket <= hold->generation;
    if (--hold->members == 0) {
        release(hold);
    } else if (hold->seniors == 0) {
        hold->generation++;
        hold->seniors = hold->members;
        hold->closed_until = picoql_now() + hold->patience;
        hold->patience *= 2;
    }
    pthread_mutex_unlock(&hold->mutex);
}
