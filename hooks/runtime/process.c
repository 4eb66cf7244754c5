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
#include <sys/auxv.h>

#include "guest.h"

/* About a second. */
enum { LOCK_PAUSES = 250, PAUSE_ROUND = 2 };

/* Other binaries see this one, those of other releases too, so it can only be added to. */
struct ring_member {
    struct ring_member *next; /* NULL outside the ring */
    void (*handle)(enum hook_event event);
    int announcing;     /* threads that are going round the ring from here */
    int filters;        /* while there is one, any system call may be fatal */
    uint8_t *copy_mark; /* a guest's, or NULL; see guest_copy_mark. Only from HOOK_REVISION 2 */
};

static struct ring_member self;
static bool started, is_program, is_guest, exiting;
static int busy;
static long own_pid;

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_SEQ_CST)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_SEQ_CST)
#define ADD(place, amount) __atomic_fetch_add(&(place), amount, __ATOMIC_SEQ_CST)

/* A guest needs no system call, so filters are nothing to it. */
static bool is_stopped_by_filter(void)
{
    return !is_guest && LOAD(self.filters);
}

static bool lock(void)
{
    for (int i = 0; __atomic_exchange_n(&busy, 1, __ATOMIC_SEQ_CST); i++) {
        if (i == LOCK_PAUSES || is_stopped_by_filter())
            return false;
        parts_pause(PAUSE_ROUND);
    }
    return true;
}

/* Runs `work` unless that could harm the program, which notices nothing. */
static void safely(void (*work)(void))
{
    if (is_stopped_by_filter())
        return;
    const int program_errno = errno;
    struct signal_set signals;
    if (!is_guest)
        sys_block_signals(&signals);
    const bool locked = lock();
    if (locked && !is_stopped_by_filter())
        work();
    if (locked)
        STORE(busy, 0);
    if (!is_guest)
        sys_restore_signals(&signals);
    errno = program_errno;
}

/* Whether this guest is in a copy of the process that no fork handler has seen. */
static bool is_unseen_copy(void)
{
    return self.copy_mark && !*self.copy_mark;
}

/*
 * A child that no fork handler has seen is mostly vfork's, and leaves the saving to its parent:
 * they share their counters, or, under an emulator, the child has a copy of what is not yet saved.
 * A guest can tell only the copies, and saves shared counters as well as the parent would.
 */
static void save_unless_borrowed(void)
{
    if (is_guest ? !is_unseen_copy() : syscall(SYS_getpid) == own_pid)
        parts_save();
}

static void note_own_process(void)
{
    if (self.copy_mark)
        *self.copy_mark = 1;
    if (!is_guest && !self.filters)
        own_pid = syscall(SYS_getpid);
}

static void save_and_confine(void)
{
    save_unless_borrowed();
    if (!is_guest)
        parts_confine();
}

static void handle(enum hook_event event)
{
    /* What a setuid program did with its privileges must not reach its caller's file. */
    const bool saves =
        event == HOOK_SAVE || (event == HOOK_SWITCH_USER && profctl_module_v1.secure);
    if (saves && !is_stopped_by_filter() && parts_have_news())
        safely(save_unless_borrowed);
    if (event == HOOK_CONFINE) {
        safely(save_and_confine);
        ADD(self.filters, 1);
    }
    if (event == HOOK_RELEASE)
        ADD(self.filters, -1);
    if (event == HOOK_EXIT)
        exiting = true;
}

static void before_fork(void)
{
    handle(HOOK_SAVE);
}

static void in_child(void)
{
    busy = self.announcing = 0;
    note_own_process();
    parts_disown();
}

/* What the loader's list of binaries tells. */
struct loader_survey {
    bool program_is_ours; /* profctl linked it, so we will hear of the filters that it installs */
    bool after_unloading;
    struct ring_member *other;
    uint8_t *copy_mark; /* the other's */
    struct binary_size own_size;
};

static const struct hook_note *note_of(const struct dl_phdr_info *binary, struct binary_size *size)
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
                                  segment->p_memsz, false);
    }
    return note;
}

static int survey_binary(struct dl_phdr_info *binary, size_t info_size, void *context)
{
    struct loader_survey *survey = context;
    struct binary_size size = {0};
    const struct hook_note *note = note_of(binary, &size);
    const struct hook_module *module =
        note ? (const void *)((const char *)note + hook_module_distance(note)) : NULL;
    /* If the program is in the list at all (dlmopen), it comes first. */
    const bool at_program = (uintptr_t)binary->dlpi_phdr == getauxval(AT_PHDR);
    if (at_program && note)
        survey->program_is_ours = !(le32_get(note->identity.flags) & HOOK_EMBEDDED);
    if (info_size > offsetof(struct dl_phdr_info, dlpi_subs))
        survey->after_unloading = binary->dlpi_subs != 0;
    if (module == &profctl_module_v1) {
        survey->own_size = size;
        is_program = at_program;
    } else if (module && module->member) {
        survey->other = (struct ring_member *)(uintptr_t)module->member;
        survey->copy_mark = module->revision >= 2 ? survey->other->copy_mark : NULL;
    }
    return survey->other && survey->own_size.code;
}

/* The loader runs one constructor or destructor at a time, so the ring has one writer. */
static void join(struct ring_member *other)
{
    self.handle = handle;
    STORE(self.next, other ? other->next : &self);
    if (other)
        STORE(other->next, &self);
    profctl_module_v1.member = (uintptr_t)&self;
}

static void leave(void)
{
    struct ring_member *previous = &self;
    while (previous->next != &self)
        previous = previous->next;
    profctl_module_v1.member = 0;
    STORE(previous->next, self.next);
    /* This binary may be about to be unmapped, with another thread on its way here. */
    struct ring_member *member = previous;
    int pauses = 0;
    do {
        while (LOAD(member->announcing) && !is_stopped_by_filter() && pauses++ < LOCK_PAUSES)
            parts_pause(PAUSE_ROUND);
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
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *dso);
#define pthread_atfork(prepare, parent, child)                                                     \
    __register_atfork(prepare, parent, child, HOOK_OWN_HANDLE)
#endif

static bool start_as_guest(const struct loader_survey *survey)
{
    const bool filtered = !trusted_variable("PROFCTL_FILTER_IS_HARMLESS=") && guest_is_filtered();
    if (!parts_start_as_guest(survey->own_size, filtered))
        return false;
    self.copy_mark = filtered ? NULL : guest_copy_mark(survey->copy_mark);
    if (survey->after_unloading && !is_program)
        guest_watch_for_unloading();
    return true;
}

__attribute__((constructor(HOOK_START_PRIORITY))) static void start(void)
{
    const int program_errno = errno;
    struct loader_survey survey = {0};
    if (started)
        return;
    started = true;
    dl_iterate_phdr(survey_binary, &survey);
    self.filters = survey.other ? LOAD(survey.other->filters) : 0;
    is_guest = !survey.program_is_ours;
    if (is_guest ? start_as_guest(&survey) : parts_start(survey.own_size, self.filters != 0)) {
        note_own_process();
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
    if (!is_unseen_copy() && parts_have_news())
        parts_save();
    /* A program's memory is about to go anyway; a library may be loaded again and again. */
    const bool free_memory = is_guest ? guest_is_being_unloaded() : !is_program;
    parts_finish(free_memory);
    if (free_memory && self.next == &self)
        guest_release_mark(self.copy_mark);
    self.copy_mark = NULL;
}

__attribute__((destructor(HOOK_FINISH_PRIORITY))) static void finish(void)
{
    const int program_errno = errno;
    if (!self.next)
        return;
    /* Tidying up a hundred idle libraries would be much of the cost of a short-lived child. */
    if (exiting && (is_stopped_by_filter() || !parts_have_news()))
        return;
    if (is_program)
        profctl_announce(HOOK_EXIT);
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
    struct ring_member *member = &self;
    for (int i = 0; i < MAX_MEMBERS && member && LOAD(self.next); i++) {
        member->handle(event);
        if ((member = LOAD(member->next)) == &self)
            break;
    }
    ADD(self.announcing, -1);
}
