#include "survey/sampler.h"

#include "sample/unwind.h"

struct sampler {
    struct events *events;
    struct processes processes;
    struct backtrace backtrace;
    struct usage *usage; /* while collecting */
};

struct sampler *sampler_open(prof_error *err)
{
    struct sampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler) {
        fail_memory(err);
        return NULL;
    }
    sampler_forget(sampler);
    sampler->events =
        events_open(&(struct event_options){.frequency = SAMPLER_HZ, .survey = true}, err);
    if (sampler->events && events_attach(sampler->events, EVENTS_EVERY_THREAD, err))
        return sampler;
    sampler_close(sampler);
    return NULL;
}

void sampler_close(struct sampler *sampler)
{
    if (!sampler)
        return;
    events_close(sampler->events);
    processes_free(&sampler->processes);
    free(sampler);
}

int sampler_descriptor(const struct sampler *sampler)
{
    return events_descriptor(sampler->events);
}

static const char *place_name(const struct backtrace *trace)
{
    const struct module *module = trace->len ? trace->places[0].module : NULL;
    if (!module)
        return "[unknown]";
    return module->state == BINARY_REPLACED ? "[containers and deleted files]" : module->path;
}

static bool handle(void *context, struct event_record *record)
{
    struct sampler *sampler = context;
    struct cursor body = record->body;
    /* Every record but that of a loss starts with its process, which is 0 in another namespace. */
    const pid_t pid = (pid_t)cursor_u32(&body);
    if (record->header.type != PERF_RECORD_SAMPLE)
        return (!pid && record->header.type != PERF_RECORD_LOST) ||
               processes_update(&sampler->processes, record);
    const char *name = "[outside this container]";
    if (pid) {
        const struct process *process = processes_get(&sampler->processes, pid);
        if (!process)
            return false;
        cursor_take(&body, sizeof(uint32_t) + sizeof record->time); /* the thread and the time */
        unwind_chain(process, &body, &sampler->backtrace);
        name = place_name(&sampler->backtrace);
    }
    return usage_add(sampler->usage, name, "", "", 1000000 / SAMPLER_HZ);
}

bool sampler_collect(struct sampler *sampler, struct usage *usage)
{
    sampler->usage = usage;
    return events_drain(sampler->events, handle, sampler);
}

void sampler_forget(struct sampler *sampler)
{
    processes_free(&sampler->processes);
    sampler->processes = (struct processes){.modules.names_only = true};
}
