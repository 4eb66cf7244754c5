/* Filling in a prof_error. Each function returns false, and accepts a NULL error. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <prof/error.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void error_set(prof_error *err, enum prof_error_code code, const char *format, ...)
    PRINTF_LIKE(3, 4);
void error_set_errno(prof_error *err, const char *subject);
void error_prefix(prof_error *err, const char *subject);

/* Inline, so that the compiler and the linter see the result. */
static inline bool error_result(void)
{
    return false;
}

#define fail_as(err, code, ...) (error_set(err, code, __VA_ARGS__), error_result())
#define fail(err, ...) fail_as(err, PROF_ERROR_FAILED, __VA_ARGS__)
#define fail_invalid(err, ...) fail_as(err, PROF_ERROR_INVALID, __VA_ARGS__)
#define fail_memory(err) fail_as(err, PROF_ERROR_MEMORY, "out of memory")
/* "SUBJECT: strerror(errno)" */
#define fail_errno(err, subject) (error_set_errno(err, subject), error_result())
/* Puts "SUBJECT: " before the message that is already there. */
#define fail_in(err, subject) (error_prefix(err, subject), error_result())

/* Where library code sends what the user should hear about without the work stopping. */
struct warner {
    void (*warn)(void *context, const char *message);
    void *context;
};

/* Does nothing when `to` or its function is NULL. */
void warn_to(const struct warner *to, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
