#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "cli.h"
#include "sample/format.h"
#include "sample/record.h"
#include "sample/report.h"

struct record_arguments {
    const char *output;
    uint64_t pid, frequency, stack_bytes;
    double seconds;
    bool frame_pointers, no_crash_trace;
    struct strv debug_dirs;
};

static const char *misuse(const struct record_arguments *given, bool has_command)
{
    if (!given->output || !*given->output)
        return "-o FILE is required";
    if (has_command == (given->pid != 0))
        return "give either a command or --pid";
    if (given->pid > INT32_MAX)
        return "--pid is not a process ID";
    if (given->seconds < 0 || (given->seconds > 0 && has_command))
        return "--duration needs --pid and a positive number of seconds";
    if (given->frequency < 1 || given->frequency > RECORDING_MAX_FREQUENCY)
        return "--frequency must be from 1 to 1000000";
    if (given->stack_bytes < 512 || given->stack_bytes > SAMPLE_MAX_STACK_BYTES)
        return "--stack-size must be from 512 to 65000";
    return NULL;
}

/* Better to find out now than after an hour of sampling. */
static bool can_write(const char *path, prof_error *err)
{
    struct stat info;
    const bool is_special = stat(path, &info) == 0 && !S_ISREG(info.st_mode);
    if (is_special && S_ISDIR(info.st_mode))
        errno = EISDIR;
    else if (access(is_special ? path : path_of("%s/.", path_dir(path).s).s, W_OK) == 0)
        return true;
    return fail_errno(err, path);
}

static void tell(const struct recording *recording, const char *path, int signal)
{
    if (signal)
        cli_say("the command died of %s", signal_name((uint32_t)signal).s);
    sample_warn_of_losses(recording, &cli_warner);
    cli_say("%" PRIu64 " samples in %s", recording->samples, path);
}

static int record(const struct record_arguments *given, char *const *command)
{
    const struct sample_options options = {
        .argv = command,
        .pid = (pid_t)given->pid,
        .seconds = given->seconds,
        .frequency = (uint32_t)given->frequency,
        .stack_bytes = given->frame_pointers ? 0 : (uint32_t)given->stack_bytes,
        .trace_crashes = !given->no_crash_trace,
        .debug_dirs = given->debug_dirs.at,
        .warner = &cli_warner,
    };
    prof_error err;
    struct recording recording = {0};
    struct sample_outcome outcome = {0};
    bool ok = can_write(given->output, &err) && sample_record(&options, &recording, &outcome, &err);
    if (ok)
        ok = recording_save(&recording, given->output, &err);
    if (ok)
        tell(&recording, given->output, outcome.signal);
    const int status = ok ? CLI_OK : cli_fail(&err);
    recording_free(&recording);
    return outcome.status ? outcome.status : status;
}

static int run(const struct cli_command *self, char **argv)
{
    struct record_arguments given = {.frequency = SAMPLE_DEFAULT_FREQUENCY,
                                     .stack_bytes = SAMPLE_DEFAULT_STACK_BYTES};
    const struct cli_option options[] = {
        {"output", 'o', "FILE", "Write the recording here", .text = &given.output},
        {"pid", 0, "PID", "Sample a running process until it ends, or until Ctrl-C",
         .count = &given.pid},
        {"duration", 0, "SECONDS", "With --pid, stop after this long", .number = &given.seconds},
        {"frequency", 'F', "HZ", "Samples for each second of CPU time (1000)",
         .count = &given.frequency},
        {"stack-size", 0, "BYTES", "How much of the stack to unwind (32768)",
         .count = &given.stack_bytes},
        {"frame-pointers", 0, NULL, "Follow frame pointers instead of DWARF",
         .flag = &given.frame_pointers},
        {"debug-dir", 0, "DIR", "Look for debug files here, as well as in /usr/lib/debug",
         .list = &given.debug_dirs},
        {"no-crash-trace", 0, NULL, "Do not ptrace the command for its stack at a fatal signal",
         .flag = &given.no_crash_trace},
        {0},
    };
    const bool has_command = cli_parse(self, options, argv) > 0;
    const char *problem = misuse(&given, has_command);
    const int status =
        problem ? cli_usage_error(self, "%s", problem) : record(&given, has_command ? argv : NULL);
    strv_free(&given.debug_dirs);
    return status;
}

const struct cli_command cmd_sample_record = {
    .name = "sample record",
    .usage = "-o FILE [OPTION...] (-- COMMAND... | --pid PID)",
    .summary = "Sample an uninstrumented program",
    .runs_command = true,
    .run = run,
};
