/* Which spans count towards which rows of a summary's totals. */
#include <string.h>

#include "base/strv.h"
#include "trace/summary.h"

struct trace_tally {
    struct totals *totals;
    const struct trace *trace;
    const struct trace_span *spans;
    const struct span_facts *facts;
    uint32_t count;
    uint32_t serial;
    enum trace_subject subject;
    struct buf name;
};

/* The row with this text below `parent`, which is added if it is new; NO_ROW on failure. */
static inline uint32_t row_for(struct trace_tally *tally, uint32_t parent, trace_str name)
{
    struct totals *totals = tally->totals;
    uint64_t key = trace_text_hash(tally->trace, name);
    if (parent != NO_ROW)
        key = keys_pair(totals->keys.hashes.at[parent] + 1, key);
    const uint32_t row = keys_find(&totals->keys, key);
    return row != NO_ROW ? row : totals_add(totals, key, parent, trace_text(tally->trace, name));
}

static inline void add(struct trace_tally *tally, uint32_t row, enum figure figure, uint64_t amount)
{
    if (row != NO_ROW && figure < tally->totals->width)
        totals_row(tally->totals, row)->figures[figure] += amount;
}

/* Counts span `i` as a call of the row, but for its self time. */
static inline void add_call(struct trace_tally *tally, uint32_t row, uint32_t i)
{
    if (row == NO_ROW)
        return;
    struct totals_row *head = totals_row(tally->totals, row);
    const uint64_t duration = (uint64_t)tally->spans[i].duration;
    head->calls++;
    add(tally, row, FIGURE_TOTAL, duration);
    if (tally->serial + i < head->open_until)
        return;
    head->open_until = tally->serial + tally->facts[i].after;
    head->figures[FIGURE_ELAPSED] += duration;
    add(tally, row, FIGURE_ALLOC, tally->facts[i].alloc);
}

static inline void add_span(struct trace_tally *tally, uint32_t row, uint32_t i)
{
    add_call(tally, row, i);
    add(tally, row, FIGURE_SELF, (uint64_t)tally->facts[i].self);
}

static trace_str subject_of(const struct trace_tally *tally, const struct span_facts *facts)
{
    if (tally->subject == SUBJECT_FUNCTION && facts->function)
        return facts->function;
    return tally->subject != SUBJECT_FILE && facts->module ? facts->module : facts->file;
}

static void tally_phases(struct trace_tally *tally)
{
    /* By name: the rows that the last such span went to, which the next one mostly goes to too. */
    struct recent_rows {
        uint32_t phase_row, subject_row;
        trace_str subject;
    } *recents = calloc(tally->trace->text_starts.len + 1, sizeof *recents);
    tally->totals->failed |= !recents;
    for (uint32_t i = 0; recents && i < tally->count; i++) {
        const trace_str name = tally->spans[i].name, subject = subject_of(tally, &tally->facts[i]);
        struct recent_rows *recent = &recents[name];
        if (!subject || recent->subject != subject) {
            const uint32_t phase = row_for(tally, NO_ROW, name);
            *recent = (struct recent_rows){phase, row_for(tally, phase, subject), subject};
        }
        add_span(tally, recent->phase_row, i);
        add_span(tally, recent->subject_row, i);
    }
    free(recents);
}

typedef trace_str owner_of(const struct span_facts *facts);

/* An owner gets the self time of every span that is for it, and a call where it takes over. */
__attribute__((always_inline)) static inline void tally_owners(struct trace_tally *tally,
                                                               owner_of *owner)
{
    trace_str last = 0;
    uint32_t row = NO_ROW;
    for (uint32_t i = 0; i < tally->count; i++) {
        const struct span_facts *facts = &tally->facts[i];
        const trace_str name = owner(facts);
        if (!name || facts->role == ROLE_TIMER)
            continue;
        if (name != last)
            row = row_for(tally, NO_ROW, last = name);
        const uint32_t parent = tally->spans[i].parent;
        if (parent == TRACE_NO_SPAN || owner(&tally->facts[parent]) != name)
            add_call(tally, row, i);
        add(tally, row, FIGURE_SELF, (uint64_t)facts->self);
        if (facts->side != SIDE_NEITHER)
            add(tally, row, facts->side == SIDE_FRONTEND ? FIGURE_FRONTEND : FIGURE_BACKEND,
                (uint64_t)facts->self);
    }
}

static trace_str file_of(const struct span_facts *facts)
{
    return facts->file;
}

static trace_str module_of(const struct span_facts *facts)
{
    return facts->module;
}

static trace_str function_of(const struct span_facts *facts)
{
    return facts->function_is_parsed ? 0 : facts->function;
}

static trace_str parsed_function_of(const struct span_facts *facts)
{
    return facts->function_is_parsed ? facts->function : 0;
}

static uint64_t number_arg(const struct trace_tally *tally, uint32_t i, trace_str key)
{
    const struct trace_arg *arg = trace_arg(tally->trace, &tally->spans[i], key);
    return arg && arg->number > 0 && arg->number < 1e15 ? (uint64_t)arg->number : 0;
}

static void tally_files(struct trace_tally *tally)
{
    tally_owners(tally, file_of);
    const trace_str cpu = trace_find(tally->trace, "cpu_us");
    const trace_str peak = trace_find(tally->trace, "peak_kb");
    for (uint32_t i = 0; (cpu || peak) && i < tally->count; i = tally->facts[i].after) {
        const uint32_t row = row_for(tally, NO_ROW, tally->facts[i].file);
        if (row == NO_ROW)
            return;
        uint64_t *figures = totals_row(tally->totals, row)->figures;
        figures[FIGURE_CPU] += number_arg(tally, i, cpu) * NS_PER_US;
        if (number_arg(tally, i, peak) * 1024 > figures[FIGURE_PEAK])
            figures[FIGURE_PEAK] = number_arg(tally, i, peak) * 1024;
    }
}

static void tally_modules(struct trace_tally *tally)
{
    if (trace_find(tally->trace, "module"))
        tally_owners(tally, module_of);
}

/* Most such rows are in no cache, and fetching them together is quicker than one by one. */
static void prefetch_details(const struct trace_tally *tally, enum span_role role)
{
    for (uint32_t i = 0; i < tally->count; i++)
        if (tally->facts[i].role == role)
            keys_prefetch(&tally->totals->keys,
                          trace_text_hash(tally->trace, tally->spans[i].detail));
}

static void tally_functions(struct trace_tally *tally)
{
    prefetch_details(tally, ROLE_FUNCTION);
    tally_owners(tally, function_of);
    for (uint32_t i = 0; i < tally->count; i++) {
        if (tally->facts[i].role != ROLE_LIBRARY_INFERENCE)
            continue;
        const uint32_t cause = row_for(tally, NO_ROW, tally->facts[i].function);
        add_span(tally, row_for(tally, cause, tally->spans[i].detail), i);
    }
}

static void tally_parsed_functions(struct trace_tally *tally)
{
    tally_owners(tally, parsed_function_of);
}

/* A header's span, and how it was reached. */
struct reached {
    uint64_t path; /* a key for the header and the chain that led to it */
    uint32_t chain_row;
};

static void find_paths(const struct trace_tally *tally, struct reached *reached)
{
    for (uint32_t i = 0; i < tally->count; i++) {
        const struct span_facts *facts = &tally->facts[i];
        if (facts->role != ROLE_HEADER)
            continue;
        reached[i].path = trace_text_hash(tally->trace, tally->spans[i].detail);
        if (facts->includer != TRACE_NO_SPAN)
            reached[i].path = keys_pair(reached[facts->includer].path + 2, reached[i].path);
        keys_prefetch(&tally->totals->keys, reached[i].path);
    }
}

/* The row of the source that includes the header, or of the chain of headers that does. */
static uint32_t chain_row(struct trace_tally *tally, const struct reached *reached, uint32_t header,
                          uint32_t i)
{
    const uint32_t includer = tally->facts[i].includer;
    if (includer == TRACE_NO_SPAN)
        return row_for(tally, header, tally->facts[i].file);
    const uint32_t row = keys_find(&tally->totals->keys, reached[i].path);
    if (row != NO_ROW)
        return row;
    return totals_add_chain(tally->totals, reached[i].path, header, reached[includer].chain_row);
}

static void tally_headers(struct trace_tally *tally)
{
    struct reached *reached = reallocarray(NULL, tally->count + 1, sizeof *reached);
    tally->totals->failed |= !reached;
    if (!reached)
        return;
    find_paths(tally, reached);
    for (uint32_t i = 0; i < tally->count; i++) {
        if (tally->facts[i].role != ROLE_HEADER)
            continue;
        const uint32_t header = row_for(tally, NO_ROW, tally->spans[i].detail);
        reached[i].chain_row = chain_row(tally, reached, header, i);
        add_span(tally, header, i);
        add_span(tally, reached[i].chain_row, i);
    }
    free(reached);
}

/* The length of the "<<" of "operator<<" and the like at `at`, or 0. */
static size_t operator_symbol(const char *name, const char *at)
{
    static const char *const symbols[] = {"<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "<", ">"};
    const size_t word = strlen("operator");
    if ((size_t)(at - name) < word || memcmp(at - word, "operator", word) != 0)
        return 0;
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        const size_t len = strlen(symbols[i]);
        /* "operator<<int>" is operator< with an argument. */
        if (str_starts(at, symbols[i]) && (!str_eq(symbols[i], "<<") || strchr("<(,> ", at[len])))
            return len;
    }
    return 0;
}

/* The end of the list of arguments that opens at `at`. */
static const char *skip_arguments(const char *name, const char *at)
{
    for (size_t depth = 0; *(at += strcspn(at, "<>"));) {
        const size_t symbol = operator_symbol(name, at);
        if (symbol || (*at == '>' && at[-1] == '-'))
            at += symbol ? symbol : 1;
        else if (*at++ == '<')
            depth++;
        else if (--depth == 0)
            break;
    }
    return at;
}

void template_family(const char *name, struct buf *out)
{
    for (const char *at = name; *at;) {
        size_t len = strcspn(at, "<");
        if (!len)
            len = operator_symbol(name, at);
        if (len)
            buf_add(out, at, len);
        else
            buf_add_str(out, "<$>");
        at = len ? at + len : skip_arguments(name, at);
    }
}

/* A template's key is its own hash, so its family is worked out only the first time. */
static uint32_t template_row(struct trace_tally *tally, trace_str template)
{
    struct totals *totals = tally->totals;
    const uint64_t key = trace_text_hash(tally->trace, template);
    const uint32_t row = keys_find(&totals->keys, key);
    if (row != NO_ROW)
        return row;
    const char *name = trace_text(tally->trace, template);
    buf_clear(&tally->name);
    template_family(name, &tally->name);
    const uint64_t family_key = ~hash_str(buf_str(&tally->name));
    uint32_t family = keys_find(&totals->keys, family_key);
    if (family == NO_ROW)
        family = totals_add(totals, family_key, NO_ROW, buf_str(&tally->name));
    return totals_add(totals, key, family, name);
}

static void tally_families(struct trace_tally *tally)
{
    prefetch_details(tally, ROLE_TEMPLATE);
    for (uint32_t i = 0; i < tally->count; i++) {
        if (tally->facts[i].role != ROLE_TEMPLATE)
            continue;
        const uint32_t template = template_row(tally, tally->spans[i].detail);
        if (template == NO_ROW)
            return;
        add_span(tally, template, i);
        add_span(tally, totals_row(tally->totals, template)->parent, i);
    }
}

static void tally_passes(struct trace_tally *tally)
{
    for (uint32_t i = 0; i < tally->count; i++) {
        const struct trace_span *span = &tally->spans[i];
        if (tally->facts[i].role == ROLE_PASS) {
            add_span(tally, row_for(tally, NO_ROW, span->detail), i);
        } else if (tally->facts[i].role == ROLE_TIMER && !span->detail) {
            const uint32_t row = row_for(tally, NO_ROW, span->name);
            add_call(tally, row, i);
            add(tally, row, FIGURE_SELF, (uint64_t)span->duration);
        }
    }
}

static const struct {
    void (*run)(struct trace_tally *tally);
    enum figure last_figure;
} tallies[TOTALS_KINDS] = {
    [TOTALS_PHASES] = {tally_phases, FIGURE_TOTAL},
    [TOTALS_FILES] = {tally_files, FIGURE_PEAK},
    [TOTALS_MODULES] = {tally_modules, FIGURE_BACKEND},
    [TOTALS_FUNCTIONS] = {tally_functions, FIGURE_ALLOC},
    [TOTALS_PARSED_FUNCTIONS] = {tally_parsed_functions, FIGURE_ALLOC},
    [TOTALS_HEADERS] = {tally_headers, FIGURE_ALLOC},
    [TOTALS_FAMILIES] = {tally_families, FIGURE_SELF},
    [TOTALS_PASSES] = {tally_passes, FIGURE_ALLOC},
};

size_t tally_width(enum totals_kind kind)
{
    return tallies[kind].last_figure + 1;
}

bool tally_trace(struct trace_summary *summary, enum totals_kind kind,
                 const struct attributed *attributed, uint32_t serial)
{
    struct trace_tally tally = {
        .totals = &summary->totals[kind],
        .trace = &attributed->trace,
        .spans = attributed->trace.spans.at,
        .facts = attributed->facts.at,
        .count = (uint32_t)attributed->trace.spans.len,
        .serial = serial,
        .subject = summary->subject,
    };
    tallies[kind].run(&tally);
    const bool ok = !tally.name.failed && !tally.totals->failed;
    buf_free(&tally.name);
    return ok;
}
