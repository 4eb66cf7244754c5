#include "trace/attribute.h"

#include <string.h>

#include "base/strv.h"

static const struct known_name {
    const char *name;
    enum span_role role;
    enum span_side side;
} known_names[] = {
    {"", ROLE_OTHER, SIDE_NEITHER},
    /* profctl and ninja */
    {"Compile", ROLE_UNIT, SIDE_NEITHER},
    {"Link", ROLE_UNIT, SIDE_NEITHER},
    /* Clang, LLVM and profctl's GCC plugin */
    {"ExecuteCompiler", ROLE_UNIT, SIDE_NEITHER},
    {"Frontend", ROLE_OTHER, SIDE_FRONTEND},
    {"Backend", ROLE_OTHER, SIDE_BACKEND},
    {"LTO", ROLE_OTHER, SIDE_BACKEND},
    {"Source", ROLE_HEADER, SIDE_FRONTEND},
    {"InstantiateClass", ROLE_TEMPLATE, SIDE_FRONTEND},
    {"InstantiateFunction", ROLE_TEMPLATE, SIDE_FRONTEND},
    {"ParseFunction", ROLE_PARSED_FUNCTION, SIDE_FRONTEND},
    {"ParseFunctionDefinition", ROLE_PARSED_FUNCTION, SIDE_FRONTEND},
    {"CodeGen Function", ROLE_PARSED_FUNCTION, SIDE_FRONTEND},
    {"OptModule", ROLE_OTHER, SIDE_BACKEND},
    {"OptFunction", ROLE_FUNCTION, SIDE_BACKEND},
    {"PassManager<Function>", ROLE_FUNCTION, SIDE_BACKEND},
    {"PassManager<llvm::Function>", ROLE_FUNCTION, SIDE_BACKEND},
    {"DevirtSCCRepeatedPass", ROLE_FUNCTION, SIDE_BACKEND},
    {"RunPass", ROLE_PASS, SIDE_BACKEND},
    {"RunLoopPass", ROLE_PASS, SIDE_BACKEND},
    /* GCC's time report */
    {"phase parsing", ROLE_OTHER, SIDE_FRONTEND},
    {"phase lang. deferred", ROLE_OTHER, SIDE_FRONTEND},
    {"phase opt and generate", ROLE_OTHER, SIDE_BACKEND},
    {"phase last asm", ROLE_OTHER, SIDE_BACKEND},
    /* GHC, whose other phases of a module are its back end */
    {"Parser", ROLE_OTHER, SIDE_FRONTEND},
    {"Renamer/typechecker", ROLE_OTHER, SIDE_FRONTEND},
    {"Desugar", ROLE_OTHER, SIDE_FRONTEND},
    /* Julia */
    {"Inference", ROLE_INFERENCE, SIDE_FRONTEND},
};

struct attributor {
    struct trace *trace;
    const char *known; /* for each text, an index in known_names */
    trace_str file_key, module_key, function_key;
    struct buf scratch;
};

static trace_str text_arg(const struct attributor *walk, const struct trace_span *span,
                          trace_str key)
{
    const struct trace_arg *arg = span->arg_count ? trace_arg(walk->trace, span, key) : NULL;
    return arg ? arg->text : 0;
}

static const struct known_name *known_name(const struct attributor *walk,
                                           const struct trace_span *span)
{
    return &known_names[(uint8_t)walk->known[span->name]];
}

static trace_str own_file(const struct attributor *walk, const struct trace_span *span)
{
    const bool is_unit = known_name(walk, span)->role == ROLE_UNIT;
    if (!is_unit && span->parent != TRACE_NO_SPAN)
        return 0;
    const trace_str file = text_arg(walk, span, walk->file_key);
    return file || span->parent != TRACE_NO_SPAN || !is_unit ? file : span->detail;
}

/* For spans outside any named unit. Clang names its source only when it optimises the module. */
static trace_str default_file(const struct attributor *walk, const char *label)
{
    const struct trace *trace = walk->trace;
    const trace_str opt_module = trace_find(trace, "OptModule");
    trace_str file = 0;
    vec_each (span, &trace->spans) {
        if (known_name(walk, span)->role == ROLE_UNIT && own_file(walk, span))
            return own_file(walk, span);
        if (opt_module && span->name == opt_module)
            file = span->detail;
    }
    return file && trace_find(trace, "ExecuteCompiler") ? file : trace_intern(walk->trace, label);
}

/* 0 for LLVM's "(f, g)", a cycle of calls, whose functions have spans of their own. */
static trace_str own_function(struct attributor *walk, const struct trace_span *span,
                              enum span_role role)
{
    const char *name = trace_text(walk->trace, span->detail);
    if (!span->detail)
        return text_arg(walk, span, walk->function_key);
    buf_clear(&walk->scratch);
    if (role == ROLE_FUNCTION && *name == '(' && str_ends(name, ")") && !strchr(name + 1, '(')) {
        if (strchr(name, ','))
            return 0;
        buf_add(&walk->scratch, name + 1, strlen(name) - 2);
    } else if (role == ROLE_INFERENCE && str_starts(name, "MethodInstance for ")) {
        buf_add_str(&walk->scratch, str_after(name, "MethodInstance for "));
    } else {
        return span->detail;
    }
    walk->trace->failed |= walk->scratch.failed;
    return trace_intern_len(walk->trace, walk->scratch.data, walk->scratch.len);
}

static bool is_in_julia_library(const struct attributor *walk, const struct trace_span *span,
                                trace_str module)
{
    return str_matches(trace_text(walk->trace, module), "Base Base.* Core Core.*") ||
           strstr(trace_text(walk->trace, text_arg(walk, span, walk->file_key)), "/julia/stdlib/");
}

static void find_function(struct attributor *walk, struct trace_span *span,
                          struct span_facts *facts)
{
    const trace_str function = own_function(walk, span, facts->role);
    if (facts->role == ROLE_INFERENCE) {
        span->detail = function;
        if (facts->function && is_in_julia_library(walk, span, facts->module))
            facts->role = ROLE_LIBRARY_INFERENCE;
    }
    if (function && facts->role != ROLE_LIBRARY_INFERENCE) {
        facts->function = function;
        facts->function_is_parsed = facts->role == ROLE_PARSED_FUNCTION;
    }
}

/* `facts` arrives as a copy of the parent's. */
static void refine(struct attributor *walk, struct trace_span *span, struct span_facts *facts)
{
    const struct known_name *known = known_name(walk, span);
    if (facts->role == ROLE_HEADER)
        facts->includer = span->parent;
    facts->role = (uint8_t)known->role;
    facts->self = span->end - span->start;
    facts->alloc = span->alloc;
    const trace_str file = own_file(walk, span), module = text_arg(walk, span, walk->module_key);
    facts->file = file ? file : facts->file;
    facts->module = module ? module : facts->module;
    if (known->side != SIDE_NEITHER)
        facts->side = (uint8_t)known->side;
    else if (module && facts->side == SIDE_NEITHER)
        facts->side = SIDE_BACKEND;
    if (known->role == ROLE_FUNCTION || known->role == ROLE_PARSED_FUNCTION ||
        known->role == ROLE_INFERENCE)
        find_function(walk, span, facts);
    else if (known == known_names && !facts->self && span->duration)
        facts->role = ROLE_TIMER;
}

static void sum_into_parents(const struct trace *trace, struct span_facts *facts)
{
    for (size_t i = trace->spans.len; i-- > 0;) {
        const struct trace_span *span = &trace->spans.at[i];
        if (span->parent == TRACE_NO_SPAN)
            continue;
        struct span_facts *parent = &facts[span->parent];
        parent->self -= span->end - span->start;
        if (facts[i].after > parent->after)
            parent->after = facts[i].after;
        if (!trace->spans.at[span->parent].alloc && span->end > span->start)
            parent->alloc += facts[i].alloc;
    }
}

static bool make_room(struct attributed *attributed)
{
    const size_t count = attributed->trace.spans.len;
    if (count > attributed->facts.cap) {
        vec_free(&attributed->facts);
        attributed->facts.at = reallocarray(NULL, count, sizeof *attributed->facts.at);
        if (!attributed->facts.at)
            return false;
        attributed->facts.cap = count;
    }
    attributed->facts.len = count;
    return true;
}

static const char *index_known_names(struct attributed *attributed)
{
    const size_t texts = attributed->trace.text_starts.len + 1;
    char *known = buf_reserve(&attributed->roles, texts);
    if (!known)
        return NULL;
    memset(known, 0, texts);
    for (size_t i = 1; i < COUNT_OF(known_names); i++)
        known[trace_find(&attributed->trace, known_names[i].name)] = (char)i;
    known[0] = 0;
    return known;
}

bool trace_attribute(struct attributed *attributed, const char *label, prof_error *err)
{
    struct trace *trace = &attributed->trace;
    trace_nest(trace);
    struct attributor walk = {
        .trace = trace,
        .known = index_known_names(attributed),
        .file_key = trace_find(trace, "file"),
        .module_key = trace_find(trace, "module"),
        .function_key = trace_find(trace, "function"),
    };
    if (trace->failed || !walk.known || !make_room(attributed))
        return fail_memory(err);
    const struct span_facts top = {.file = default_file(&walk, label), .includer = TRACE_NO_SPAN};
    struct span_facts *facts = attributed->facts.at;
    for (uint32_t i = 0; i < trace->spans.len; i++) {
        struct trace_span *span = &trace->spans.at[i];
        facts[i] = span->parent == TRACE_NO_SPAN ? top : facts[span->parent];
        facts[i].after = i + 1;
        refine(&walk, span, &facts[i]);
    }
    sum_into_parents(trace, facts);
    buf_free(&walk.scratch);
    return trace_check(trace, err);
}

void attributed_free(struct attributed *attributed)
{
    trace_free(&attributed->trace);
    vec_free(&attributed->facts);
    buf_free(&attributed->roles);
}
