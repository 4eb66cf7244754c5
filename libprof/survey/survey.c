#include "survey/survey.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "manager/owners.h"
#include "sample/events.h"
#include "survey/poller.h"
#include "survey/sampler.h"

enum { SAVE_SECONDS = 30 * 60, COLLECT_SECONDS = 1, MIN_POLL_SECONDS = 2, MAX_POLL_SECONDS = 10 };

struct surveyor {
    struct store *store;
    const struct survey_request *request;
    struct sampler *sampler; /* NULL: the poller stands in */
    struct poller poller;
    int signals;
    bool stopped;
};

/* Of a clock that stands still while the machine sleeps. */
static double seconds_now(void)
{
    return (double)events_now() / 1e9;
}

static bool collect(struct surveyor *survey, struct usage *usage, prof_error *err)
{
    if (!survey->sampler)
        return poller_collect(&survey->poller, usage, err);
    return sampler_collect(survey->sampler, usage) || fail_memory(err);
}

static bool watch(struct surveyor *survey, double end, struct usage *usage, prof_error *err)
{
    const double began = seconds_now();
    const double interval =
        survey->sampler
            ? COLLECT_SECONDS
            : fmin(fmax(survey->request->seconds / 10, MIN_POLL_SECONDS), MAX_POLL_SECONDS);
    struct pollfd fds[] = {{survey->signals, POLLIN, 0},
                           {survey->sampler ? sampler_descriptor(survey->sampler) : -1, POLLIN, 0}};
    do {
        struct signalfd_siginfo info;
        poll(fds, COUNT_OF(fds), (int)ceil(fmax(fmin(interval, end - seconds_now()), 0) * 1000));
        survey->stopped = fds[0].revents && read(survey->signals, &info, sizeof info) > 0;
        if (!collect(survey, usage, err))
            return false;
    } while (!survey->stopped && seconds_now() < end);
    usage->watched_us = (uint64_t)ceil((seconds_now() - began) * 1e6);
    usage->polled_us = survey->sampler ? 0 : usage->watched_us;
    return true;
}

/* Everyone can read the totals, so users' own files are told only by their top folder. */
static struct path top_folder(const char *path)
{
    if (*path != '/')
        return path_of("%s", path);
    const size_t start = str_starts(path, "/usr/") ? strlen("/usr/") : 1;
    const char *slash = strchr(path + start, '/');
    return path_of("%.*s", (int)(slash ? (size_t)(slash + 1 - path) : start), path);
}

static bool add_file(struct usage *usage, const struct file_usage *file,
                     const struct file_source *source)
{
    if (!source->package)
        return usage_add(usage, top_folder(file->path).s, "", "", file->cpu_us);
    return usage_add(usage, file->path, source->manager, source->package, file->cpu_us);
}

static bool add_owners(const struct surveyor *survey, const struct usage *raw, struct usage *usage,
                       prof_error *err)
{
    const size_t count = raw->files.len;
    struct owned_file *files = calloc(count + 1, sizeof *files);
    struct file_source *sources = calloc(count + 1, sizeof *sources);
    bool ok = (files && sources) || fail_memory(err);
    if (!ok)
        goto done;
    for (size_t i = 0; i < count; i++)
        files[i].path = raw->files.at[i].path;
    ok = owners_find_sources(survey->request->root, files, sources, count, survey->store->warner,
                             err);
    for (size_t i = 0; i < count; i++) {
        if (ok && !add_file(usage, &raw->files.at[i], &sources[i]))
            ok = fail_memory(err);
        free(files[i].package);
        free(sources[i].package);
    }
    usage->watched_us = raw->watched_us;
    usage->polled_us = raw->polled_us;
done:
    free(files);
    free(sources);
    return ok;
}

/* Root has to stay root to see every process, but leaves no file of its own in a user's store. */
static bool save_as_owner(struct store *store, const struct usage *usage, prof_error *err)
{
    struct stat info;
    if (stat(store->dir.s, &info) != 0)
        return fail_errno(err, store->dir.s);
    const int group = setfsgid(info.st_gid), user = setfsuid(info.st_uid);
    const bool ok = usage_save(store, usage, err);
    setfsuid((uid_t)user);
    setfsgid((gid_t)group);
    return ok;
}

static bool survey_until(struct surveyor *survey, double end, struct usage *seen, prof_error *err)
{
    struct usage raw = {0}, usage = {0};
    bool ok = watch(survey, end, &raw, err);
    if (ok)
        ok = add_owners(survey, &raw, &usage, err);
    if (ok)
        ok = save_as_owner(survey->store, &usage, err);
    if (ok)
        ok = usage_merge(seen, &usage) || fail_memory(err);
    if (survey->sampler)
        sampler_forget(survey->sampler);
    usage_clear(&usage);
    usage_clear(&raw);
    return ok;
}

static bool start(struct surveyor *survey, prof_error *err)
{
    prof_error cause;
    survey->sampler = sampler_open(&cause);
    if (survey->sampler)
        return true;
    warn_to(survey->store->warner,
            "%s. Reading /proc instead, which misses short processes and credits a library's time "
            "to the programs that use it%s",
            cause.message, geteuid() ? "; nor does it name other users' programs" : "");
    return poller_collect(&survey->poller, NULL, err);
}

/* Found out now, and not after the survey has been made. */
static bool check_request(const struct store *store, const struct survey_request *request,
                          prof_error *err)
{
    if (!fs_is_dir(request->root))
        return fail(err, "%s: not a folder", request->root);
    if (!store_is_manageable(store->dir.s))
        return fail(err, "%s: only the store's owner can add a survey to it", store->dir.s);
    return store_create(store, err);
}

bool survey_run(struct store *store, const struct survey_request *request, struct usage *seen,
                prof_error *err)
{
    if (!check_request(store, request, err))
        return false;
    sigset_t ending, old_mask;
    struct sigaction on_hangup;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    sigaction(SIGHUP, NULL, &on_hangup);
    if (on_hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaddset(&ending, SIGHUP);
    struct surveyor survey = {store, request, .signals = signalfd(-1, &ending, SFD_CLOEXEC)};
    if (survey.signals < 0)
        return fail_errno(err, "signalfd");
    sigprocmask(SIG_BLOCK, &ending, &old_mask);
    bool ok = start(&survey, err);
    const double end = seconds_now() + request->seconds;
    for (bool more = ok; more; more = ok && !survey.stopped && seconds_now() < end)
        ok = survey_until(&survey, fmin(end, seconds_now() + SAVE_SECONDS), seen, err);
    sampler_close(survey.sampler);
    poller_clear(&survey.poller);
    close(survey.signals);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    return ok;
}
