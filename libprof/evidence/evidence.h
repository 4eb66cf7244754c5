/*
 * How far a package's profile can be trusted. Run files carry no dates, so counts are dated by the
 * day on which a command first sees them, in a history beside the profile. The history is advice
 * alone: trouble with it is warned of, and costs no count.
 */
#ifndef EVIDENCE_EVIDENCE_H
#define EVIDENCE_EVIDENCE_H

#include "package/status.h"

enum evidence_level { EVIDENCE_NONE, EVIDENCE_THIN, EVIDENCE_GROWING, EVIDENCE_SETTLED };
/* NULL for EVIDENCE_NONE. */
const char *evidence_name(enum evidence_level level);

struct evidence {
    enum evidence_level level;
    uint64_t runs;
    uint64_t days;            /* over which they were made; 0 if that is not known */
    double reach;             /* the share of the code that has run; NAN if not known */
    double cover;             /* of the newer half of the days by the older; NAN if not known */
    uint64_t weight_of_round; /* runs since the counts were last halved, long ones as several */
};

enum evidence_look {
    EVIDENCE_RECALL, /* reads no counters: all but `runs` is as of the last EVIDENCE_RECORD */
    EVIDENCE_READ,   /* takes in new counts, and writes nothing */
    EVIDENCE_RECORD, /* also dates them, if this user owns the store */
};

/* `files` and `status` are the package's, from a scan under the lock that the caller still holds.
 */
struct evidence evidence_of(const struct store *store, const struct package *package,
                            struct run_span files, const struct package_status *status,
                            enum evidence_look look);
/* EVIDENCE_RECORD after a scan of its own. */
bool evidence_scan(struct store *store, const struct package *package, struct evidence *evidence,
                   prof_error *err);

/* For people: "thin (3 runs over 1 day; 12% of the code has run)". */
struct path evidence_describe(const struct evidence *evidence);
/* Warns, if the package's evidence is thin, that a build with it will gain little. */
void evidence_warn_if_thin(struct store *store, const struct package *package);

#endif
