#include "training/round.h"

#include <signal.h>
#include <time.h>

#include "base/proc.h"
#include "training/training.h"

struct window {
    const struct package *package;
    double closes_at;
};

static volatile sig_atomic_t asked_to_stop;

static void note_signal(int number)
{
    asked_to_stop = number;
}

static bool is_stopping(void)
{
    return asked_to_stop || proc_interrupted();
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* In steps, since a signal may come just before a sleep begins. */
static void wait_until(double time)
{
    for (double left; !is_stopping() && (left = time - seconds_now()) > 0;)
        nanosleep(&(struct timespec){.tv_nsec = (long)((left < 0.5 ? left : 0.5) * 1e9)}, NULL);
}

static int by_closing_time(const void *a, const void *b)
{
    return ORDER(((const struct window *)a)->closes_at, ((const struct window *)b)->closes_at);
}

static size_t count_failure(const struct store *store, bool ok, const prof_error *err)
{
    if (!ok)
        warn_to(store->warner, "%s", err->message);
    return !ok;
}

/* Leaves `closes_at` 0 if it stays shut. One that a crash left open is closed in any case. */
static bool open_one(struct store *store, const struct window_round *round, struct window *window,
                     prof_error *err)
{
    const struct package *package = window->package;
    if (is_stopping() || !training_has_windows(store, package))
        return training_close_window(store, package, err);
    if (!training_open_window(store, package, err))
        return false;
    const double seconds =
        round->seconds ? round->seconds : ROUND_SECONDS / (double)package->one_in;
    window->closes_at = seconds_now() + seconds;
    round->opened(package, seconds);
    return true;
}

size_t training_round(struct store *store, const struct window_round *round)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i],
                  &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
    VEC(struct window) windows = {0};
    size_t failures = 0;
    prof_error err;
    for (size_t i = 0; i < round->count; i++) {
        struct window *window = vec_push(&windows);
        if (window)
            window->package = &round->packages[i];
        const bool ok = window ? open_one(store, round, window, &err) : fail_memory(&err);
        failures += count_failure(store, ok, &err);
    }
    vec_sort(&windows, by_closing_time);
    vec_each (window, &windows) {
        if (!window->closes_at)
            continue;
        wait_until(window->closes_at);
        failures += count_failure(store, training_close_window(store, window->package, &err), &err);
    }
    vec_free(&windows);
    return failures;
}
