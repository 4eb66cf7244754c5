/*
 * Compiling a logged source again, without profctl's flags. Files may have been regenerated since,
 * so this is done only where the compiler provably gets what it got the first time.
 */
#ifndef WRAPPER_REPAIR_REPEAT_H
#define WRAPPER_REPAIR_REPEAT_H

#include "record/log.h"

/*
 * Adds the present state of the variables that compilers read, as changes for struct proc. No other
 * variable is recorded, since any might hold a secret.
 */
void repeat_record_environment(const char *compiler, struct strv *changes);

/*
 * Whether the call's source at `index`, in the recorded folder and environment, still gives the
 * compiler proper the same text and the same options. If not, the error says what is in the way.
 */
bool repeat_is_same(const struct logged_call *call, size_t index, prof_error *err);

enum repeat_check {
    REPEAT_VERIFIED,
    REPEAT_UNCHECKED, /* for an object that is only compared with another */
};
/* Writes the plain object to the absolute path `output`, and nothing else. Failure leaves none. */
bool repeat_compile(const struct logged_call *call, size_t index, const char *output,
                    enum repeat_check check, prof_error *err);

#endif
