#include "base/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/strv.h"
#include "base/vec.h"

enum { TICK_MS = 200 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t running_child, stop_signal;

static void pass_on(int number, siginfo_t *info, void *unused)
{
    (void)unused;
    stop_signal = number;
    /* What the terminal sends has reached the whole process group already. */
    if (running_child > 0 && info->si_code != SI_KERNEL)
        kill(running_child, number);
}

static void catch_stops(int flags, struct sigaction before[COUNT_OF(stop_signals)])
{
    const struct sigaction forward = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | flags};
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        if (sigaction(stop_signals[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &forward, NULL);
}

void proc_defer_stops(void)
{
    catch_stops(SA_RESTART, (struct sigaction[COUNT_OF(stop_signals)]){0});
}

int proc_interrupted(void)
{
    return stop_signal;
}

static uint64_t microseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

uint64_t clock_now_us(void)
{
    return microseconds(CLOCK_REALTIME);
}

static bool is_changed(const char *entry, char *const *changes)
{
    const size_t len = strcspn(entry, "=");
    for (; *changes; changes++)
        if (strcspn(*changes, "=") == len && strncmp(*changes, entry, len) == 0)
            return true;
    return false;
}

static void changed_environment(char *const *changes, struct strv *env)
{
    for (char **entry = environ; *entry; entry++)
        if (!is_changed(*entry, changes))
            strv_add(env, *entry);
    for (; *changes; changes++)
        if (strchr(*changes, '=') && !is_changed(*changes, changes + 1))
            strv_add(env, *changes);
}

/* Returns an errno value. `pipes` holds the write ends for standard output and error, or -1. */
static int start(const struct proc *proc, const int pipes[2], pid_t *pid)
{
    struct strv env = {0};
    if (proc->env)
        changed_environment(proc->env, &env);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failed = env.failed;
    if (proc->dir)
        failed |= posix_spawn_file_actions_addchdir_np(&actions, proc->dir);
    if (proc->quiet)
        failed |= posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    for (int fd = 2; fd >= 1; fd--) {
        if (pipes[fd - 1] >= 0)
            failed |= posix_spawn_file_actions_adddup2(&actions, pipes[fd - 1], fd);
        else if (proc->quiet)
            failed |= posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_WRONLY, 0);
        else if (fd == 1 && proc->out_to_stderr)
            failed |= posix_spawn_file_actions_adddup2(&actions, 2, 1);
    }
    if (proc->errors_to_out)
        failed |= posix_spawn_file_actions_adddup2(&actions, 1, 2);
    const char *program = proc->program ? proc->program : proc->argv[0];
    char *const *environment = proc->env ? env.at : environ;
    const int cause =
        failed ? ENOMEM : posix_spawnp(pid, program, &actions, NULL, proc->argv, environment);
    posix_spawn_file_actions_destroy(&actions);
    strv_free(&env);
    return cause;
}

/* Returns once the pipes are closed and, if there is a ticker, the child has ended. */
static void attend(const struct proc *proc, const int pipes[2], pid_t pid)
{
    struct buf *const sinks[2] = {proc->out, proc->errors};
    const int child = proc->tick ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
    struct pollfd fds[3] = {{pipes[0], POLLIN, 0}, {pipes[1], POLLIN, 0}, {child, POLLIN, 0}};
    while (fds[0].fd >= 0 || fds[1].fd >= 0 || fds[2].fd >= 0) {
        const int ready = poll(fds, 3, proc->tick ? TICK_MS : -1);
        for (size_t i = 0; ready > 0 && i < 3; i++) {
            if (!fds[i].revents)
                continue;
            char chunk[65536];
            const ssize_t got = i < 2 ? read(fds[i].fd, chunk, sizeof chunk) : 0;
            if (got > 0)
                buf_add(sinks[i], chunk, (size_t)got);
            else if (got == 0 || errno != EINTR)
                fds[i].fd = -1;
        }
        if (proc->tick)
            proc->tick(proc->context);
    }
    if (child >= 0)
        close(child);
}

static bool reap(pid_t pid, struct proc_result *result)
{
    int status;
    struct rusage usage;
    while (wait4(pid, &status, 0, &usage) < 0)
        if (errno != EINTR)
            return false;
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result->status = result->signal ? 128 + result->signal : WEXITSTATUS(status);
    result->cpu_us = (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
                     (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    result->peak_kb = (uint64_t)usage.ru_maxrss;
    return true;
}

static void close_pair(const int fds[2])
{
    for (size_t i = 0; i < 2; i++)
        if (fds[i] >= 0)
            close(fds[i]);
}

bool proc_run(const struct proc *proc, struct proc_result *result, prof_error *err)
{
    *result = (struct proc_result){.status = 127, .start_us = clock_now_us()};
    const uint64_t began = microseconds(CLOCK_MONOTONIC);
    int out[2] = {-1, -1}, errors[2] = {-1, -1}, cause = 0;
    if ((proc->out && pipe2(out, O_CLOEXEC)) || (proc->errors && pipe2(errors, O_CLOEXEC)))
        cause = errno;
    const int read_ends[2] = {out[0], errors[0]}, write_ends[2] = {out[1], errors[1]};

    struct sigaction before[COUNT_OF(stop_signals)];
    catch_stops(0, before);
    signal(SIGCHLD, SIG_DFL); /* an inherited SIG_IGN would discard the exit status */

    pid_t pid = 0;
    if (!cause)
        cause = start(proc, write_ends, &pid);
    close_pair(write_ends);
    if (!cause) {
        running_child = result->pid = pid;
        attend(proc, read_ends, pid);
        cause = reap(pid, result) ? 0 : errno;
        running_child = 0;
    }
    close_pair(read_ends);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        sigaction(stop_signals[i], &before[i], NULL);
    result->wall_us = microseconds(CLOCK_MONOTONIC) - began;
    errno = cause;
    return !cause || fail_errno(err, proc->program ? proc->program : proc->argv[0]);
}

/* As many whole lines from the end as suit a message, or the end of one long line. */
static const char *last_lines(const struct buf *text)
{
    enum { MOST = 600 };
    if (text->len <= MOST)
        return buf_str(text);
    const char *const end = buf_str(text) + text->len - MOST;
    const char *const newline = strchr(end, '\n');
    return newline ? newline + 1 : end;
}

bool proc_check(struct proc proc, prof_error *err)
{
    struct buf unwanted = {0};
    struct buf *errors = proc.errors = proc.errors ? proc.errors : &unwanted;
    struct proc_result result;
    proc.quiet = true;
    bool ok = proc_run(&proc, &result, err);
    if (ok && result.status != 0) {
        while (errors->len && errors->data[errors->len - 1] == '\n')
            errors->data[--errors->len] = '\0';
        ok = fail(err, "%s exited with status %d%s%s", proc.argv[0], result.status,
                  errors->len ? ": " : "", last_lines(errors));
    }
    buf_free(&unwanted);
    return ok && (!proc.out || !proc.out->failed || fail_memory(err));
}

bool proc_output(char *const *argv, struct buf *out, prof_error *err)
{
    return proc_check((struct proc){.argv = argv, .out = out}, err);
}
