#include "flush/part.h"

#include <errno.h>
#include <grp.h>
#include <string.h>
#include <sys/wait.h>

#include "runtime/save.h"
#include "toolchain/registry/registry.h"

/* Together about two seconds. */
enum { TRIES = 250, PAUSE_ROUND = 3 };

struct flush_attempt {
    const struct remote_part *target;
    struct hook_part part; /* as it was at the start */
    struct counters counters;
    struct space earlier, snapshot, difference;
    struct run_record *news;
    uint8_t offer;
};

enum part_outcome { FLUSHED, NO_NEWS, OVERTAKEN, FAILED };

#define FIELD(attempt, name) ((attempt)->target->address + offsetof(struct hook_part, name))

static bool read_part(const struct flush_attempt *attempt, struct hook_part *part)
{
    return remote_read(attempt->target->remote, attempt->target->address, part, sizeof *part);
}

/* How many steps the program's saving has taken since the start; many if it has ended. */
static uint32_t steps_taken(const struct flush_attempt *attempt)
{
    uint32_t generation;
    return remote_read(attempt->target->remote, FIELD(attempt, generation), &generation,
                       sizeof generation)
               ? generation - attempt->part.generation
               : UINT32_MAX;
}

static bool read_earlier(struct flush_attempt *attempt)
{
    const struct remote *remote = attempt->target->remote;
    const struct hook_part *part = &attempt->part;
    const uint64_t offer_at = hook_offer_address(part, part->offer);
    struct hook_offer offer;
    if (part->offer && !remote_read(remote, offer_at, &offer, sizeof offer))
        return false;
    const uint64_t at = part->offer && offer.generation == part->generation
                            ? offer_at + offsetof(struct hook_offer, snapshot)
                            : part->saved;
    struct run_record head;
    if (!at)
        return true;
    if (!remote_read(remote, at, &head, sizeof head) || le32_get(head.size) > RUN_MAX_FILE_SIZE ||
        !space_get(&attempt->earlier, record_size(&head)))
        return false;
    *record_in(&attempt->earlier) = head;
    return remote_read(remote, at + sizeof head, attempt->earlier.data + sizeof head,
                       le32_get(head.size));
}

static bool read_counters(struct flush_attempt *attempt)
{
    struct space layout = {0};
    remote_forget(attempt->target->remote);
    if (!read_earlier(attempt))
        return false;
    /* This caches the layout's pages: a new run file needs them after the process may have ended.
     */
    const long layout_size = layout_take(&attempt->counters, &layout);
    space_release(&layout);
    if (layout_size < 0 || !snapshot_take(&attempt->counters, &attempt->snapshot))
        return false;
    attempt->news = snapshot_subtract(record_in(&attempt->snapshot), record_in(&attempt->earlier),
                                      &attempt->difference);
    return attempt->news != NULL;
}

/* Whether the program's next save, or the one under way, will take the offer into account. */
static bool make_offer(struct flush_attempt *attempt)
{
    const struct remote *remote = attempt->target->remote;
    const struct run_record *snapshot = record_in(&attempt->snapshot);
    const struct hook_offer offer = {.generation = attempt->part.generation};
    attempt->offer = attempt->part.offer == 1 ? 2 : 1;
    const uint64_t at = hook_offer_address(&attempt->part, attempt->offer);
    const size_t head = offsetof(struct hook_offer, snapshot);
    if (steps_taken(attempt) || !remote_write(remote, at + head, snapshot, record_size(snapshot)))
        return false;
    if (!remote_write(remote, at, &offer, head))
        return false;
    if (steps_taken(attempt) || !remote_write(remote, FIELD(attempt, offer), &attempt->offer, 1))
        return false;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    for (int i = 0; i < TRIES; i++, sys_pause(0)) {
        const uint32_t steps = steps_taken(attempt);
        struct hook_part now;
        if (!steps || (read_part(attempt, &now) &&
                       now.seen == hook_offer_id(offer.generation, attempt->offer)))
            return true;
        if (steps > 1)
            break;
    }
    return false;
}

static void settle_offer(const struct flush_attempt *attempt, bool stored)
{
    const struct remote *remote = attempt->target->remote;
    const uint64_t at = hook_offer_address(&attempt->part, attempt->offer);
    if (steps_taken(attempt) > 1)
        return;
    if (stored)
        remote_write(remote, at + offsetof(struct hook_offer, confirmed), &(uint32_t){1}, 4);
    else
        remote_write(remote, FIELD(attempt, offer), &attempt->part.offer, 1);
}

/* Gives 0 or an errno. The real user stays root, so that the other cannot signal this process. */
static int append_in_child(const struct flush_attempt *attempt)
{
    const struct remote_part *target = attempt->target;
    const struct remote *remote = target->remote;
    struct signal_set signals;
    sys_block_signals(&signals);
    const bool entered = target->store_is_ours && chdir(target->store) == 0;
    if (geteuid() == 0 && remote->user != 0 &&
        (setgroups(0, NULL) != 0 || setegid(remote->group) != 0 || seteuid(remote->user) != 0))
        return errno;
    const int folder = folder_open(entered ? "." : target->store, true);
    if (folder >= 0 && append_record(folder, &attempt->counters, attempt->news))
        return 0;
    return errno ? errno : EIO;
}

/* The counts are only as trustworthy as the program's user, so they are stored as that user's. */
static bool append_as_user(const struct flush_attempt *attempt, bool *maybe_stored, prof_error *err)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(append_in_child(attempt));
    if (child < 0)
        return fail_errno(err, "fork");
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    *maybe_stored = !WIFEXITED(status) || !WEXITSTATUS(status);
    errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
    return !errno || fail(err, "%s: %s", attempt->target->store, strerror(errno));
}

static enum part_outcome hand_over(struct flush_attempt *attempt, prof_error *err)
{
    struct signal_set signals;
    enum part_outcome outcome = OVERTAKEN;
    bool maybe_stored = false;
    sys_block_signals(&signals);
    if (make_offer(attempt))
        outcome = append_as_user(attempt, &maybe_stored, err) ? FLUSHED : FAILED;
    settle_offer(attempt, maybe_stored);
    sys_restore_signals(&signals);
    return outcome;
}

static enum part_outcome failed(prof_error *err, enum prof_error_code code, const char *cause)
{
    error_set(err, code, "%s", cause);
    return FAILED;
}

static enum part_outcome try_flush(struct flush_attempt *attempt, prof_error *err)
{
    const struct remote_part *target = attempt->target;
    const struct hook_part *part = &attempt->part;
    if (!read_part(attempt, &attempt->part))
        return failed(err, PROF_ERROR_NOT_FOUND, "it has ended");
    if (part->generation % 2)
        return OVERTAKEN;
    const struct backend *backend =
        backend_named(path_of("%.*s", HOOK_FAMILY_SIZE, part->family).s);
    attempt->counters = (struct counters){target->identity, part, backend ? backend->walk : NULL,
                                          target->remote,   0,    0};
    if (!attempt->counters.walk || !read_counters(attempt))
        return steps_taken(attempt) ? OVERTAKEN
                                    : failed(err, PROF_ERROR_INVALID, "cannot read its counters");
    if (!record_has_news(attempt->news))
        return NO_NEWS;
    if (sizeof(struct hook_offer) + record_size(record_in(&attempt->snapshot)) > part->offer_size)
        return failed(err, PROF_ERROR_FAILED, "it has no room to note what has been flushed");
    return hand_over(attempt, err);
}

bool flush_part(const struct remote_part *target, bool *had_news, prof_error *err)
{
    for (int i = 0; i < TRIES; i++, sys_pause(PAUSE_ROUND)) {
        struct flush_attempt attempt = {.target = target};
        const enum part_outcome outcome = try_flush(&attempt, err);
        space_release(&attempt.earlier);
        space_release(&attempt.snapshot);
        space_release(&attempt.difference);
        *had_news |= outcome == FLUSHED;
        if (outcome != OVERTAKEN)
            return outcome != FAILED;
    }
    return fail(err, "it is too busy saving its own counters");
}
