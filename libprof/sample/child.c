#include "sample/child.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/path.h"
#include "sample/symbols.h"

static _Noreturn void become(char *const *argv, int gate)
{
    char go;
    if (read(gate, &go, 1) == 1) {
        execvp(argv[0], argv);
        const int cause = errno;
        send(gate, &cause, sizeof cause, MSG_NOSIGNAL);
    }
    _exit(127);
}

bool child_start(struct child *child, char *const *argv, const sigset_t *mask,
                 const struct sigaction *on_child, prof_error *err)
{
    int gate[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) != 0)
        return fail_errno(err, argv[0]);
    *child = (struct child){.pid = fork(), .gate = gate[0]};
    if (child->pid == 0) {
        close(gate[0]);
        sigaction(SIGCHLD, on_child, NULL);
        sigprocmask(SIG_SETMASK, mask, NULL);
        become(argv, gate[1]);
    }
    const bool ok = child->pid > 0 || fail_errno(err, argv[0]);
    close(gate[1]);
    if (!ok)
        close(gate[0]);
    return ok;
}

static bool needs_privileges(const char *program)
{
    struct stat info;
    return geteuid() != 0 && stat(program, &info) == 0 &&
           (info.st_mode & (S_ISUID | S_ISGID) ||
            getxattr(program, "security.capability", NULL, 0) > 0);
}

void child_trace(struct child *child, const char *program)
{
    const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;
    if (!needs_privileges(path_find_program(program).s) &&
        ptrace(PTRACE_SEIZE, child->pid, 0L, options) != 0)
        child->trace_error = errno;
}

void child_release(struct child *child)
{
    send(child->gate, "", 1, MSG_NOSIGNAL);
}

/* LeakSanitizer traces its own process at exit, and fails the run if it cannot. */
static bool must_not_be_traced(const char *program)
{
    struct elf_file file;
    const bool found = elf_file_open(&file, program) && symbols_have_leak_checker(file.elf);
    elf_file_close(&file);
    return found;
}

/* Every thread dies of the signal; the one to show is the one that got it. None gets SIGKILL. */
static bool is_worth_showing(struct child *child, pid_t thread)
{
    unsigned long message = 0;
    ptrace(PTRACE_GETEVENTMSG, thread, 0L, &message);
    const int status = (int)message;
    if (!WIFSIGNALED(status) || WTERMSIG(status) >= NSIG ||
        access(path_of("/proc/%d/task/%d", child->pid, thread).s, F_OK) != 0)
        return false;
    const pid_t receiver = child->receivers[WTERMSIG(status)];
    return thread == (receiver ? receiver : child->pid) || !child->captured;
}

/* Lets a thread go on exactly as it would have without a tracer. */
static void resume(struct child *child, pid_t thread, int event, int number)
{
    if (event == PTRACE_EVENT_STOP) {
        child->stopped = number != SIGTRAP;
        ptrace(child->stopped ? PTRACE_LISTEN : PTRACE_CONT, thread, 0L, 0L);
    } else if (event == PTRACE_EVENT_EXEC) {
        const struct path program = path_of("/proc/%d/exe", thread);
        child->lost_privilege |= needs_privileges(program.s);
        ptrace(must_not_be_traced(program.s) ? PTRACE_DETACH : PTRACE_CONT, thread, 0L, 0L);
    } else if (event) {
        ptrace(PTRACE_CONT, thread, 0L, 0L);
    } else {
        child->receivers[number] = thread;
        /* That fails for a child that is not traced, which is only ever reported as stopped. */
        child->stopped = ptrace(PTRACE_CONT, thread, 0L, (long)number) != 0;
    }
}

/* Handles only so many stops, lest a storm of signals keep the caller from reading samples. */
void child_attend(struct child *child, void (*on_death)(void *context, pid_t thread), void *context)
{
    int status;
    for (unsigned left = 256; !child->ended; left--) {
        if (!left) {
            raise(SIGCHLD);
            return;
        }
        const pid_t thread = waitpid(-1, &status, __WALL | WNOHANG | WUNTRACED | WCONTINUED);
        if (thread <= 0)
            return;
        const int event = status >> 16;
        if (WIFCONTINUED(status)) {
            child->stopped = false;
        } else if (WIFSTOPPED(status)) {
            if (event == PTRACE_EVENT_EXIT && is_worth_showing(child, thread)) {
                child->captured = true;
                on_death(context, thread);
            }
            resume(child, thread, event, WSTOPSIG(status));
        } else if (thread == child->pid) {
            child->ended = true;
            child->wait_status = status;
        }
    }
}

int child_finish(struct child *child)
{
    int cause = 0;
    if (recv(child->gate, &cause, sizeof cause, MSG_DONTWAIT) != sizeof cause)
        cause = 0;
    close(child->gate);
    if (!child->ended)
        waitpid(child->pid, NULL, 0);
    return cause;
}
