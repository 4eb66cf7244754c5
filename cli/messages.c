/* Everything that profctl writes to standard error. */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli.h"
#include "report/escape.h"

static bool progress_shown;

static bool is_terminal(int fd)
{
    const char *term = getenv("TERM");
    return isatty(fd) && !(term && str_eq(term, "dumb"));
}

bool cli_uses_colour(int fd)
{
    const char *no_colour = getenv("NO_COLOR");
    return !(no_colour && *no_colour) && is_terminal(fd);
}

void cli_progress(const char *text)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = text && is_terminal(STDERR_FILENO);
    if (progress_shown) {
        escape_terminal(stderr, text);
        fputc('\r', stderr);
    }
}

static void say(const char *colour, const char *label, const char *format, va_list args)
{
    char text[4096];
    vsnprintf(text, sizeof text, format, args);
    cli_progress(NULL);
    fflush(stdout);
    if (cli_uses_colour(STDERR_FILENO))
        fprintf(stderr, "\033[%smprofctl:%s\033[0m ", colour, label);
    else
        fprintf(stderr, "profctl:%s ", label);
    escape_terminal(stderr, text);
    fputc('\n', stderr);
}

void cli_print(const char *format, ...)
{
    char text[2 * PATH_MAX];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    escape_terminal(stdout, text);
    putchar('\n');
}

void cli_say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("1", "", format, args);
    va_end(args);
}

void cli_warn(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("1;33", " warning:", format, args);
    va_end(args);
}

int cli_fail(const prof_error *err)
{
    cli_say("%s", err->message);
    return err->code == PROF_ERROR_NO_PROFILE ? CLI_NO_PROFILE : CLI_FAILED;
}

int cli_usage_error(const struct cli_command *command, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("1;31", "", format, args);
    va_end(args);
    fprintf(stderr, "Usage: profctl %s %s\n", command->name, command->usage);
    return CLI_USAGE;
}

static void pass_warning(void *unused, const char *message)
{
    (void)unused;
    cli_warn("%s", message);
}

const struct warner cli_warner = {pass_warning, NULL};
