#include "sample/record.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"
#include "report/escape.h"
#include "sample/child.h"
#include "sample/collector.h"
#include "sample/procfs.h"

enum { CHECK_MS = 100 };

struct recorder {
    const struct sample_options *options;
    struct events *events;
    struct collector collector;
    struct child child;
    int signals;
    sigset_t old_mask;
    struct sigaction old_on_child;
    bool out_of_memory;
};

static bool catch_signals(struct recorder *recorder, prof_error *err)
{
    static const int ending[] = {SIGINT, SIGTERM, SIGHUP};
    static const int passed_on[] = {SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH,
                                    SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGCHLD};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < COUNT_OF(ending); i++) {
        struct sigaction action;
        sigaction(ending[i], NULL, &action);
        if (ending[i] != SIGHUP || action.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&caught, ending[i]);
    }
    for (size_t i = 0; recorder->options->argv && i < COUNT_OF(passed_on); i++)
        sigaddset(&caught, passed_on[i]);
    /* An inherited SIG_IGN would discard the exit status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &recorder->old_on_child);
    sigset_t blocked = caught;
    sigaddset(&blocked, SIGPIPE); /* a warning that nobody reads must not cost the recording */
    sigprocmask(SIG_BLOCK, &blocked, &recorder->old_mask);
    recorder->signals = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
    return recorder->signals >= 0 || fail_errno(err, "signalfd");
}

/* Each thread and each binary takes descriptors. The command, forked earlier, keeps its limit. */
static bool open_events(struct recorder *recorder, prof_error *err)
{
    const struct sample_options *options = recorder->options;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    const struct event_options wanted = {options->frequency, options->stack_bytes,
                                         .from_exec = options->argv};
    recorder->events = events_open(&wanted, err);
    return recorder->events != NULL;
}

/* Running out of memory ends sampling, but not the command. */
static void drain(struct recorder *recorder)
{
    if (!recorder->out_of_memory)
        recorder->out_of_memory =
            !events_drain(recorder->events, collector_handle, &recorder->collector);
    if (recorder->out_of_memory)
        events_stop(recorder->events);
}

/* Waits for records or a signal, and collects the records. */
static void await(struct recorder *recorder, int milliseconds)
{
    struct pollfd fds[] = {{recorder->signals, POLLIN, 0},
                           {events_descriptor(recorder->events), POLLIN, 0}};
    poll(fds, COUNT_OF(fds), milliseconds);
    drain(recorder);
}

static bool next_signal(const struct recorder *recorder, struct signalfd_siginfo *info)
{
    return read(recorder->signals, info, sizeof *info) == sizeof *info;
}

static void on_death(void *context, pid_t thread)
{
    struct recorder *recorder = context;
    drain(recorder); /* for the mappings that it made last */
    if (!collector_capture(&recorder->collector, recorder->child.pid, thread))
        recorder->out_of_memory = true;
}

/* What the terminal sends, and what the command sends to its group, has reached it already. */
static void pass_on(const struct child *child, const struct signalfd_siginfo *info)
{
    const bool from_process = info->ssi_code <= 0 && (pid_t)info->ssi_pid != child->pid;
    if (from_process && info->ssi_signo != SIGCHLD)
        kill(child->pid, (int)info->ssi_signo);
}

static void stop_by(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

/* We stop after the command does, since it needs its tracer in order to handle Ctrl-Z. */
static void follow_command(struct recorder *recorder)
{
    struct child *child = &recorder->child;
    int stop_signal = 0;
    while (!child->ended) {
        await(recorder, -1);
        for (struct signalfd_siginfo info; next_signal(recorder, &info);) {
            const int number = (int)info.ssi_signo;
            const bool stops = number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
            stop_signal = stops ? number : number == SIGCONT ? 0 : stop_signal;
            pass_on(child, &info);
        }
        child_attend(child, on_death, recorder);
        if (stop_signal && child->stopped && !child->ended) {
            stop_by(stop_signal);
            stop_signal = 0;
        }
    }
}

static bool sample_command(struct recorder *recorder, struct sample_outcome *outcome,
                           prof_error *err)
{
    char *const *argv = recorder->options->argv;
    struct child *child = &recorder->child;
    if (!child_start(child, argv, &recorder->old_mask, &recorder->old_on_child, err))
        return false;
    bool ok = open_events(recorder, err);
    if (ok)
        ok = events_attach(recorder->events, child->pid, err);
    if (ok) {
        if (recorder->options->trace_crashes)
            child_trace(child, argv[0]);
        child_release(child);
        follow_command(recorder);
        outcome->signal = WIFSIGNALED(child->wait_status) ? WTERMSIG(child->wait_status) : 0;
        outcome->status = outcome->signal ? 128 + outcome->signal : WEXITSTATUS(child->wait_status);
    }
    errno = child_finish(child);
    if (!errno)
        return ok;
    outcome->status = errno == ENOENT ? 127 : 126;
    return fail_errno(err, argv[0]);
}

static bool attach_family(struct recorder *recorder, pid_t pid, prof_error *err)
{
    pid_list family = {0}, threads = {0};
    bool ok = procfs_family(pid, &family) || fail_memory(err);
    for (size_t i = 0; ok && i < family.len; i++) {
        const pid_t member = family.at[i];
        threads.len = 0;
        bool attached = procfs_threads(member, &threads) || fail_memory(err);
        vec_each (thread, &threads)
            attached = attached && events_attach(recorder->events, *thread, err);
        if (attached)
            ok = processes_get(&recorder->collector.processes, member) || fail_memory(err);
        else if (member == pid)
            ok = fail_in(err, path_of("process %d", pid).s);
        else
            warn_to(recorder->options->warner, "child process %d: %s", member, err->message);
    }
    vec_free(&family);
    vec_free(&threads);
    return ok;
}

static bool sample_process(struct recorder *recorder, prof_error *err)
{
    const double seconds = recorder->options->seconds;
    const pid_t pid = (pid_t)procfs_status(recorder->options->pid, "Tgid");
    if (pid <= 0)
        return fail(err, "process %d: no such process", recorder->options->pid);
    if (!open_events(recorder, err) || !attach_family(recorder, pid, err))
        return false;
    const uint64_t began = events_now();
    struct signalfd_siginfo info;
    while (!recorder->out_of_memory && !next_signal(recorder, &info) && procfs_is_running(pid)) {
        const double left_ms = seconds * 1e3 - (double)(events_now() - began) / 1e6;
        if (seconds > 0 && left_ms <= 0)
            break;
        await(recorder, seconds > 0 && left_ms < CHECK_MS ? (int)left_ms + 1 : CHECK_MS);
    }
    return true;
}

static void warn_of_limits(const struct recorder *recorder, int signal)
{
    const struct warner *warner = recorder->options->warner;
    if (events_throttled(recorder->events))
        warn_to(warner, "the kernel paused sampling to stay within "
                        "kernel.perf_event_max_sample_rate; lower --frequency");
    if (recorder->collector.overflowed)
        warn_to(warner, "there were too many different stacks; the later ones are truncated");
    if (recorder->child.lost_privilege)
        warn_to(warner, "the command became a setuid program, which gets no privileges while it is "
                        "traced; use --no-crash-trace");
    if (signal && recorder->child.trace_error)
        warn_to(warner,
                "no stack trace, since ptrace was refused (%s); see "
                "kernel.yama.ptrace_scope",
                strerror(recorder->child.trace_error));
}

static struct crash *add_crash(struct recording *recording, char *const *argv, int signal)
{
    struct buf command = {0};
    escape_command(&command, argv);
    struct crash *crash = recording_add_crash(recording, buf_str(&command), (uint32_t)signal);
    buf_free(&command);
    return crash;
}

static bool conclude(struct recorder *recorder, int signal, struct recording *recording)
{
    events_stop(recorder->events);
    drain(recorder);
    warn_of_limits(recorder, signal);
    recording->frequency = recorder->options->frequency;
    recording->lost = events_lost(recorder->events);
    recording->event = recording_text(recording, events_name(recorder->events));
    events_close(recorder->events);
    recorder->events = NULL;
    struct crash *crash = signal ? add_crash(recording, recorder->options->argv, signal) : NULL;
    return !recorder->out_of_memory && recording->event && (crash || !signal) &&
           collector_name_stacks(&recorder->collector, recording, crash);
}

bool sample_record(const struct sample_options *options, struct recording *recording,
                   struct sample_outcome *outcome, prof_error *err)
{
    *outcome = (struct sample_outcome){0};
    if (!MACHINE_SUPPORTED)
        return fail(err, "sampling needs an x86-64 or AArch64 processor");
    struct recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder)
        return fail_memory(err);
    recorder->options = options;
    recorder->collector.has_chains = !options->stack_bytes;
    recorder->collector.processes.modules.debug_dirs = options->debug_dirs;
    bool ok = catch_signals(recorder, err);
    if (ok)
        ok = options->argv ? sample_command(recorder, outcome, err) : sample_process(recorder, err);
    if (ok && !conclude(recorder, outcome->signal, recording))
        ok = fail_memory(err);
    if (recorder->signals >= 0)
        close(recorder->signals);
    events_close(recorder->events);
    collector_free(&recorder->collector);
    free(recorder);
    return ok;
}
