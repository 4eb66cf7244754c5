/*
 * Events that children inherit need a buffer for each CPU. There are two: one for samples, and one
 * for changes to processes, which a flood of samples must not push out, since a missed mmap or exec
 * would give wrong names. The buffers belong to idle events of our own, so they outlive any thread.
 */
#include "sample/events.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/vec.h"
#include "sample/machine.h"
#include "sample/refusal.h"
#include "sample/ring.h"

enum {
    LARGEST_RING = 4 << 20,
    SMALLEST_RING = 256 << 10,
    AMPLE_RING = 1 << 20,
    RING_BUDGET = 64 << 20,
    SAMPLES_TO_CHANGES = 4, /* the ratio of the two buffers' sizes */
    FORMAT_LOST = 1 << 4,   /* PERF_FORMAT_LOST, which older headers lack */
};

struct channel {
    int fd, cpu;
    bool for_samples;
    struct ring ring;
};

struct attached {
    int fd;
    bool for_samples;
};

struct events {
    struct perf_event_attr samples, changes;
    VEC(struct channel) channels;
    VEC(struct attached) attached;
    int poller;
    uint64_t lost;
    bool throttled, survey;
    struct ring_scratch scratch;
};

static int open_event(const struct perf_event_attr *attr, pid_t thread, int cpu)
{
    struct perf_event_attr copy = *attr; /* the kernel may write to it */
    return (int)syscall(SYS_perf_event_open, &copy, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool refused(const struct events *events, bool of_target, prof_error *err)
{
    struct refusal refusal = {errno, of_target, .frequency = (long)events->samples.sample_freq};
    refusal_read_settings(&refusal);
    return refusal_explain(&refusal, err);
}

static struct perf_event_attr idle_event(void)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .sample_id_all = 1,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

static void describe(struct events *events, const struct event_options *options)
{
    struct perf_event_attr *samples = &events->samples, *changes = &events->changes;
    *samples = idle_event();
    samples->inherit = 1;
    samples->enable_on_exec = options->from_exec;
    *changes = *samples;
    changes->mmap = changes->mmap2 = changes->comm = changes->comm_exec = changes->task = 1;
    samples->config = PERF_COUNT_SW_CPU_CLOCK;
    samples->freq = 1;
    samples->sample_freq = options->frequency;
    if (options->stack_bytes) {
        samples->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        samples->sample_regs_user = machine_register_mask();
        samples->sample_stack_user = options->stack_bytes & ~UINT32_C(7);
    } else {
        samples->sample_type |= PERF_SAMPLE_CALLCHAIN;
        samples->exclude_callchain_kernel = 1;
        samples->sample_max_stack = options->survey;
    }
    events->survey = options->survey;
}

static void close_channels(struct events *events)
{
    vec_each (channel, &events->channels) {
        ring_unmap(&channel->ring);
        close(channel->fd);
    }
    vec_free(&events->channels);
}

enum channel_state { OPENED, TOO_LARGE, REFUSED };

static enum channel_state open_channel(struct events *events, int cpu, bool for_samples,
                                       size_t size)
{
    struct perf_event_attr attr = idle_event();
    attr.watermark = 1;
    /* A mapped file is opened at once, before a short-lived program can be deleted. */
    attr.wakeup_watermark = for_samples || events->survey ? (uint32_t)size / 4 : 1;
    const int fd = open_event(&attr, 0, cpu);
    if (fd < 0)
        return errno == ENODEV ? OPENED : REFUSED; /* ENODEV: the CPU is offline */
    struct channel *channel = vec_push(&events->channels);
    if (!channel) {
        close(fd);
        return REFUSED;
    }
    *channel = (struct channel){.fd = fd, .cpu = cpu, .for_samples = for_samples};
    if (!ring_map(&channel->ring, fd, size))
        return errno == EPERM || errno == ENOMEM ? TOO_LARGE : REFUSED;
    struct epoll_event readable = {.events = EPOLLIN};
    return epoll_ctl(events->poller, EPOLL_CTL_ADD, fd, &readable) == 0 ? OPENED : REFUSED;
}

/* Takes the largest buffers that the user may lock into memory. */
static bool open_channels(struct events *events, prof_error *err)
{
    const int cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
    size_t size = events->survey ? AMPLE_RING : LARGEST_RING;
    while (size > AMPLE_RING && size * (size_t)cpus > RING_BUDGET)
        size /= 2;
    for (; size >= SMALLEST_RING; size /= 2) {
        enum channel_state outcome = OPENED;
        for (int cpu = 0; outcome == OPENED && cpu < cpus; cpu++) {
            outcome = open_channel(events, cpu, false, size / SAMPLES_TO_CHANGES);
            if (outcome == OPENED)
                outcome = open_channel(events, cpu, true, size);
        }
        if (outcome != TOO_LARGE)
            return outcome == OPENED || refused(events, false, err);
        close_channels(events);
    }
    return fail(err, "the kernel refuses to lock memory for samples; raise 'ulimit -l' or "
                     "kernel.perf_event_mlock_kb");
}

static bool works_on_every_cpu(const struct events *events, const struct perf_event_attr *attr)
{
    vec_each (channel, &events->channels) {
        const int fd = channel->for_samples ? open_event(attr, 0, channel->cpu) : -1;
        if (fd >= 0)
            close(fd);
        else if (channel->for_samples)
            return false;
    }
    return true;
}

/* Turns on what this kernel and processor can do. */
static void add_features(struct events *events)
{
    events->changes.build_id = 1;
    events->changes.build_id = works_on_every_cpu(events, &events->changes);
    events->samples.read_format = FORMAT_LOST;
    if (!works_on_every_cpu(events, &events->samples))
        events->samples.read_format = 0;
    struct perf_event_attr cycles = events->samples;
    cycles.type = PERF_TYPE_HARDWARE;
    cycles.config = PERF_COUNT_HW_CPU_CYCLES;
    if (works_on_every_cpu(events, &cycles))
        events->samples = cycles;
}

struct events *events_open(const struct event_options *options, prof_error *err)
{
    struct events *events = calloc(1, sizeof *events);
    if (!events) {
        fail_memory(err);
        return NULL;
    }
    describe(events, options);
    events->poller = epoll_create1(EPOLL_CLOEXEC);
    bool ok = events->poller >= 0 ? open_channels(events, err) : fail_errno(err, "epoll_create1");
    if (ok && !works_on_every_cpu(events, &events->samples))
        ok = refused(events, false, err);
    if (ok && !events->survey)
        add_features(events);
    if (ok)
        return events;
    events_close(events);
    return NULL;
}

bool events_attach(struct events *events, pid_t thread, prof_error *err)
{
    vec_each (channel, &events->channels) {
        const struct perf_event_attr *attr =
            channel->for_samples ? &events->samples : &events->changes;
        const int fd = open_event(attr, thread, channel->cpu);
        if (fd < 0 && errno == EACCES && thread == EVENTS_EVERY_THREAD)
            return fail(err, "sampling the whole machine takes root, CAP_PERFMON or a "
                             "kernel.perf_event_paranoid of 0");
        if (fd < 0)
            return errno == ESRCH || refused(events, true, err);
        if (!vec_add(&events->attached, (struct attached){fd, channel->for_samples})) {
            close(fd);
            return fail_memory(err);
        }
        if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, channel->fd) != 0 ||
            (!attr->enable_on_exec && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) != 0))
            return fail_errno(err, "starting a perf event");
    }
    return true;
}

void events_stop(struct events *events)
{
    vec_each (event, &events->attached)
        ioctl(event->fd, PERF_EVENT_IOC_DISABLE, 0);
}

void events_close(struct events *events)
{
    if (!events)
        return;
    vec_each (event, &events->attached)
        close(event->fd);
    vec_free(&events->attached);
    close_channels(events);
    if (events->poller >= 0)
        close(events->poller);
    free(events);
}

int events_descriptor(const struct events *events)
{
    return events->poller;
}

uint64_t events_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static struct channel *oldest_before(struct events *events, uint64_t time, struct event_record *out)
{
    struct channel *oldest = NULL;
    vec_each (channel, &events->channels) {
        struct event_record record;
        if (ring_peek(&channel->ring, &record) && record.time < time) {
            oldest = channel;
            time = record.time;
            *out = record;
        }
    }
    return oldest;
}

/*
 * The clock is read before the buffers are: whatever a record older than that depends on, such as
 * the mmap of a sample's code on another CPU, was written earlier still and so is in sight.
 */
bool events_drain(struct events *events, event_handler *handle, void *context)
{
    const uint64_t now = events_now();
    vec_each (channel, &events->channels)
        ring_refresh(&channel->ring);
    bool ok = true;
    struct event_record record;
    for (struct channel *channel; ok && (channel = oldest_before(events, now, &record));) {
        record.body = ring_body(&channel->ring, &record, &events->scratch);
        if (record.header.type == PERF_RECORD_LOST && channel->for_samples) {
            cursor_u64(&record.body); /* the event's ID */
            events->lost += cursor_u64(&record.body);
        } else if (record.header.type == PERF_RECORD_THROTTLE) {
            events->throttled = true;
        } else {
            ok = handle(context, &record);
        }
        ring_skip(&channel->ring, &record);
    }
    return ok;
}

const char *events_name(const struct events *events)
{
    return events->samples.type == PERF_TYPE_HARDWARE ? "cycles" : "cpu-clock";
}

/* A loss is announced by the next record that fits, so only the events' own counts see the last. */
uint64_t events_lost(const struct events *events)
{
    uint64_t counted = 0, value_and_lost[2];
    vec_each (event, &events->attached)
        if (event->for_samples &&
            read(event->fd, value_and_lost, sizeof value_and_lost) == sizeof value_and_lost)
            counted += value_and_lost[1];
    return counted > events->lost ? counted : events->lost;
}

bool events_throttled(const struct events *events)
{
    return events->throttled;
}
