#include "sample/collector.h"

#include <string.h>

static bool site_number(struct collector *collector, struct site site, uint32_t *number)
{
    const uint64_t key = site.label ? hash_str(site.label) : place_key(site.place);
    const size_t sites_before = collector->sites.len;
    struct site *kept = vec_intern(&collector->sites, &collector->site_numbers, key, &site);
    if (!kept)
        return false;
    *number = (uint32_t)(kept - collector->sites.at);
    if (site.label && collector->sites.len > sites_before)
        kept->label = strdup(site.label);
    return !site.label || kept->label;
}

/* The sites of a sample, from the program's name inwards. */
struct site_list {
    uint32_t at[UNWIND_MAX_FRAMES + 2];
    size_t len;
};

static bool list_sites(struct collector *collector, const char *program, struct site_list *out)
{
    const struct backtrace *trace = &collector->backtrace;
    out->len = 0;
    bool ok = site_number(collector, (struct site){.label = program}, &out->at[out->len++]);
    if (ok && trace->truncated)
        ok = site_number(collector, (struct site){.label = "[truncated]"}, &out->at[out->len++]);
    for (size_t i = trace->len; ok && i--;)
        ok = site_number(collector, (struct site){trace->places[i], NULL}, &out->at[out->len++]);
    return ok;
}

static bool is_known(const struct calltree *tree, const struct site_list *sites)
{
    uint32_t node = CALLTREE_ROOT;
    for (size_t i = 0; i < sites->len; i++)
        if (!calltree_find(tree, &node, sites->at[i]))
            return false;
    return true;
}

static bool count_backtrace(struct collector *collector, const char *program)
{
    struct calltree *tree = &collector->stacks;
    struct site_list sites;
    bool ok = list_sites(collector, program, &sites);
    if (ok && tree->nodes.len >= COLLECTOR_MAX_NODES && !is_known(tree, &sites)) {
        collector->overflowed = collector->backtrace.truncated = true;
        collector->backtrace.len = 1;
        ok = list_sites(collector, program, &sites);
    }
    uint32_t node = CALLTREE_ROOT;
    for (size_t i = 0; ok && i < sites.len; i++)
        ok = calltree_descend(tree, &node, sites.at[i]);
    if (ok)
        tree->nodes.at[node].count++;
    return ok;
}

static void unwind_sample(struct collector *collector, const struct process *process,
                          struct cursor *in)
{
    struct registers registers;
    collector->backtrace.len = 0;
    if (!machine_take_registers(in, &registers))
        return;
    const size_t room = (size_t)cursor_u64(in);
    struct cursor whole = cursor_split(in, room);
    const size_t filled = room ? (size_t)cursor_u64(in) : 0;
    const struct stack_memory memory = {registers.value[REGISTER_SP], cursor_split(&whole, filled),
                                        0};
    unwind_stack(&collector->unwinder, process, registers, &memory, &collector->backtrace);
}

bool collector_handle(void *context, struct event_record *record)
{
    struct collector *collector = context;
    if (record->header.type != PERF_RECORD_SAMPLE)
        return processes_update(&collector->processes, record);
    struct cursor *in = &record->body;
    const struct process *process = processes_get(&collector->processes, (pid_t)cursor_u32(in));
    if (!process)
        return false;
    cursor_take(in, sizeof(uint32_t) + sizeof record->time); /* the thread and the time */
    if (collector->has_chains)
        unwind_chain(process, in, &collector->backtrace);
    else
        unwind_sample(collector, process, in);
    return !collector->backtrace.len || count_backtrace(collector, process->name);
}

bool collector_capture(struct collector *collector, pid_t pid, pid_t thread)
{
    struct registers registers;
    if (!machine_read_registers(thread, &registers))
        return true;
    const struct process *process = processes_get(&collector->processes, pid);
    if (!process)
        return false;
    const struct stack_memory memory = {.thread = thread};
    unwind_stack(&collector->unwinder, process, registers, &memory, &collector->backtrace);
    struct site_list sites;
    bool ok = list_sites(collector, process->name, &sites);
    collector->fatal_sites.len = 0;
    for (size_t i = sites.len; ok && i-- > 1;)
        ok = vec_add(&collector->fatal_sites, sites.at[i]);
    return ok;
}

void collector_free(struct collector *collector)
{
    unwinder_free(&collector->unwinder);
    processes_free(&collector->processes);
    vec_each (site, &collector->sites)
        free((char *)site->label);
    vec_free(&collector->sites);
    vec_free(&collector->fatal_sites);
    calltree_free(&collector->stacks);
    map_free(&collector->site_numbers);
}
