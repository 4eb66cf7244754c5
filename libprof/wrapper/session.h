/* What a running build tells the wrapper. It is a file in the folder that PROFCTL_SESSION names. */
#ifndef WRAPPER_SESSION_H
#define WRAPPER_SESSION_H

#include "catch/protocol.h"
#include "config/config.h"

enum build_mode {
    MODE_PLAIN, /* only log and trace the calls */
    MODE_TRACE, /* the same, with detail even where it defeats ccache */
    MODE_INSTRUMENT,
    MODE_OPTIMIZE,
};

struct session {
    struct path dir; /* writable by the build; holds "snapshot" and "traces" too */
    enum build_mode mode;
    struct path package, root, store;
    struct path records_dir; /* see record/units.h */
    struct path log;         /* see record/log.h */
    struct path cache_dir;   /* lasting: the wrapper's links, compiled runtimes and plugins */
    enum counter_update counters;
    bool save_on_signal, no_interposition;
    enum effort effort;
    unsigned one_in;    /* above 1, MODE_INSTRUMENT puts the counters in twins */
    bool optimized_too; /* and then the snapshot optimises the binaries that carry those */
    enum trace_level trace_level;
    uint64_t errors_id; /* the session_errors_id of the process that wrote it */
};

bool session_write(const struct session *session, prof_error *err);
bool session_read(const char *dir, struct session *session, prof_error *err);

bool session_makes_twins(const struct session *session);
/* Whether the build is given a snapshot. */
bool session_optimizes(const struct session *session);

/* Tells apart the files that standard error may lead to. */
uint64_t session_errors_id(void);
/* Whether the file was written since the session began. */
bool session_has_written(const struct session *session, const char *path);

struct path session_snapshot(const struct session *session);
struct path session_traces(const struct session *session);

#endif
