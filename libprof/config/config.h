/* The configuration: INI files whose [package GLOB] sections override the defaults. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include <stdint.h>

#include "config/effort.h"
#include "trace/record/record.h"

enum counter_update { COUNTERS_AUTO, COUNTERS_ATOMIC, COUNTERS_SINGLE };

/*
 * conf/profctl.conf explains each. Text is never NULL, and lasts as long as the configuration.
 * A list has one space between its items.
 */
struct settings {
    const char *store;
    const char *runs_from;
    uint64_t max_store_size;
    const char *skip;
    const char *repository, *keyring;
    double min_match, require_match;
    uint64_t min_runs, max_instrumented_days;
    enum counter_update counters;
    unsigned one_in;
    const char *restart;
    double training_budget;
    bool full_counters;
    bool save_on_signal, train_on_tests;
    enum effort effort;
    bool interposition;
    const char *bench;
    enum trace_level trace_level;
    uint64_t traces_kept;
};

struct config;

/* Reads the system's file and the user's, or only the one that PROFCTL_CONFIG names. */
struct config *config_load(prof_error *err);
void config_free(struct config *config);
/* `package` may be NULL. */
struct settings config_settings(const struct config *config, const char *package);

#endif
