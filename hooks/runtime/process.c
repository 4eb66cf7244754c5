/* SPDX-License-Identifier: 0BSD */
/*
 * The runtime's life in a process: when it saves, and how the copies in several binaries tell each
 * other. They join a ring when they start, because the loader's own list cannot be read safely in
 * a signal handler or after a fork.
 */
#include "part.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>

/* About a second. */
enum { LOCK_PAUSES = 250, PAUSE_ROUND = 2 };

/* Other binaries see this one; like struct hook_module, it changes only with HOOK_NOTE_TYPE. */
struct member {
    struct member *next; /* NULL outside the ring */
    void (*handle)(enum hook_event event);
    int announcing; /* threads that are going round the ring from here */
    int filters;    /* while there is one, any system call may be fatal */
};

static struct member self;
static bool started, is_program;
static int busy;
static long own_pid;

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_SEQ_CST)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_SEQ_CST)
#define ADD(place, amount) __atomic_fetch_add(&(place), amount, __ATOMIC_SEQ_CST)

static bool lock(void)
{
    for (int i = 0; __atomic_exchange_n(&busy, 1, __ATOMIC_SEQ_CST); i++) {
        if (i == LOCK_PAUSES || LOAD(self.filters))
            return false;
        sys_pause(PAUSE_ROUND);
    }
    return true;
}

/* Runs `work` unless that could harm the program, which notices nothing. */
static void safely(void (*work)(void))
{
    if (LOAD(self.filters))
        return;
    const int program_errno = errno;
    struct signal_set signals;
    sys_block_signals(&signals);
    const bool locked = lock();
    if (locked && !LOAD(self.filters))
        work();
    if (locked)
        STORE(busy, 0);
    sys_restore_signals(&signals);
    errno = program_errno;
}

/*
 * A child that no fork handler has seen is mostly vfork's, and leaves the saving to its parent:
 * they share their counters, or, under an emulator, the child has a copy of what is not yet saved.
 */
static void save_unless_borrowed(void)
{
    if (syscall(SYS_getpid) == own_pid)
        parts_save();
}

static void note_own_pid(void)
{
    if (!self.filters)
        own_pid = syscall(SYS_getpid);
}

static void save_and_confine(void)
{
    save_unless_borrowed();
    parts_confine();
}

static void handle(enum hook_event event)
{
    /* What a setuid program did with its privileges must not reach its caller's file. */
    const bool saves =
        event == HOOK_SAVE || (event == HOOK_SWITCH_USER && profctl_module_v1.secure);
    if (saves && !LOAD(self.filters) && parts_have_news())
        safely(save_unless_borrowed);
    if (event == HOOK_CONFINE) {
        safely(save_and_confine);
        ADD(self.filters, 1);
    }
    if (event == HOOK_RELEASE)
        ADD(self.filters, -1);
}

static void before_fork(void)
{
    handle(HOOK_SAVE);
}

static void in_child(void)
{
    busy = self.announcing = 0;
    note_own_pid();
    parts_disown();
}

/* What the loader's list of binaries tells. The first is the program. */
struct survey {
    unsigned binaries;
    struct member *other;
    struct binary_size own_size;
};

static const struct hook_module *module_of(const struct dl_phdr_info *binary,
                                           struct binary_size *size)
{
    const struct hook_note *note = NULL;
    for (size_t i = 0; i < binary->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &binary->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            size->code += segment->p_memsz;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            size->data += segment->p_memsz;
        if (segment->p_type == PT_NOTE && !note)
            note = hook_find_note((const uint8_t *)(binary->dlpi_addr + segment->p_vaddr),
                                  segment->p_memsz, segment->p_align, false);
    }
    return note ? (const void *)((const char *)note + hook_module_distance(note)) : NULL;
}

static int survey_binary(struct dl_phdr_info *binary, size_t info_size, void *context)
{
    struct survey *survey = context;
    struct binary_size size = {0};
    const struct hook_module *module = module_of(binary, &size);
    (void)info_size;
    survey->binaries++;
    if (module == &profctl_module_v1) {
        survey->own_size = size;
        is_program = survey->binaries == 1;
    } else if (module && module->member) {
        survey->other = (struct member *)(uintptr_t)module->member;
    }
    return survey->other && survey->own_size.code;
}

/* The loader runs one constructor or destructor at a time, so the ring has one writer. */
static void join(struct member *other)
{
    self.handle = handle;
    STORE(self.next, other ? other->next : &self);
    if (other)
        STORE(other->next, &self);
    profctl_module_v1.member = (uintptr_t)&self;
}

static void leave(void)
{
    struct member *previous = &self;
    while (previous->next != &self)
        previous = previous->next;
    profctl_module_v1.member = 0;
    STORE(previous->next, self.next);
    /* This binary may be about to be unmapped, with another thread on its way here. */
    struct member *member = previous;
    int pauses = 0;
    do {
        while (LOAD(member->announcing) && !LOAD(self.filters) && pauses++ < LOCK_PAUSES)
            sys_pause(PAUSE_ROUND);
        member = member->next;
    } while (member != previous);
}

static void save_and_die(int number)
{
    const int program_errno = errno;
    struct sigaction now;
    profctl_announce(HOOK_SAVE);
    /* A handler of the program's own may be passing the signal on: then it has no wish to die. */
    if (sigaction(number, NULL, &now) == 0 && now.sa_handler == save_and_die) {
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        raise(number);
    }
    errno = program_errno;
}

static void catch_if_default(int number)
{
    struct sigaction now;
    if (le32_get(profctl_identity_v1.flags) & HOOK_SAVE_ON_SIGNAL &&
        sigaction(number, NULL, &now) == 0 && now.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = save_and_die, .sa_flags = SA_RESTART},
                  NULL);
}

#ifdef __GLIBC__
/* The usual name needs libpthread in older versions, and the start files in all. */
extern HIDDEN __attribute__((weak)) void *__dso_handle;
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *dso);
#define OWN_HANDLE (&__dso_handle ? __dso_handle : NULL)
#define pthread_atfork(prepare, parent, child) __register_atfork(prepare, parent, child, OWN_HANDLE)
#endif

__attribute__((constructor(HOOK_START_PRIORITY))) static void start(void)
{
    const int program_errno = errno;
    struct survey survey = {0};
    if (started)
        return;
    started = true;
    dl_iterate_phdr(survey_binary, &survey);
    self.filters = survey.other ? LOAD(survey.other->filters) : 0;
    if (parts_start(survey.own_size, self.filters != 0)) {
        note_own_pid();
        join(survey.other);
        /* Saving before the fork covers a parent that then ends unseen, as in daemon(). */
        pthread_atfork(before_fork, NULL, in_child);
        if (!self.filters) {
            catch_if_default(SIGTERM);
            catch_if_default(SIGINT);
        }
    }
    errno = program_errno;
}

static void save_and_finish(void)
{
    if (parts_have_news())
        parts_save();
    /* A program's memory is about to go anyway; a library may be loaded again and again. */
    parts_finish(!is_program);
}

__attribute__((destructor(HOOK_FINISH_PRIORITY))) static void finish(void)
{
    const int program_errno = errno;
    if (!self.next)
        return;
    safely(save_and_finish);
    leave();
    STORE(self.next, NULL);
    errno = program_errno;
}

void profctl_announce(enum hook_event event)
{
    /* A binary may leave the ring while we go round, and then we would not come back to it. */
    enum { MAX_MEMBERS = 1 << 14 };
    start();
    ADD(self.announcing, 1);
    struct member *member = &self;
    for (int i = 0; i < MAX_MEMBERS && member && LOAD(self.next); i++) {
        member->handle(event);
        if ((member = LOAD(member->next)) == &self)
            break;
    }
    ADD(self.announcing, -1);
}
