/* Seeded property tests: random profiles through merging, scaling and every format. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

#undef fail /* the library has its own */
#include "base/fs.h"
#include "bundle/combine.h"
#include "bundle/index.h"
#include "profile/difference.h"
#include "profile/file.h"
#include "profile/graph.h"
#include "profile/merge.h"
#include "profile/scale.h"
#include "profile/trim.h"
#include "toolchain/gcc/gcda_read.h"
#include "toolchain/gcc/gcda_write.h"

enum { SEEDS = 200, INPUTS = 5, MAX_BLOCKS = 12, MAX_EDGES = 4 * MAX_BLOCKS };

static uint64_t below(uint64_t *state, uint64_t limit)
{
    *state = hash_and_u64(*state, 1);
    return *state % limit;
}

/* Of every size, and often zero. */
static uint64_t some_count(uint64_t *state)
{
    return below(state, 3) ? below(state, UINT64_C(1) << below(state, 50)) : 0;
}

static void shuffle(uint64_t *state, uint32_t *items, uint32_t len)
{
    for (uint32_t i = 0; i < len; i++) {
        const uint32_t other = (uint32_t)below(state, i + 1);
        items[i] = items[other];
        items[other] = i;
    }
}

/* Graphs */

/* A chain from the entry to the exit, with jumps; each block's first edge follows the chain. */
static struct graph random_graph(uint64_t *state)
{
    struct graph graph = {.blocks = 3 + (uint32_t)below(state, MAX_BLOCKS - 2)};
    assert_true(vec_add(&graph.edges, (struct edge){0, 2, 0}));
    for (uint32_t block = 2; block < graph.blocks; block++) {
        const uint32_t next = block + 1 < graph.blocks ? block + 1 : 1;
        assert_true(vec_add(&graph.edges, (struct edge){block, next, 0}));
        for (uint64_t jumps = below(state, 3); jumps; jumps--) {
            const uint32_t to = 1 + (uint32_t)below(state, graph.blocks - 1);
            assert_true(vec_add(&graph.edges, (struct edge){block, to, 0}));
        }
    }
    return graph;
}

/* As a compiler does: every edge outside some spanning tree gets a counter. */
static uint32_t place_counters(uint64_t *state, struct graph *graph)
{
    uint32_t group[MAX_BLOCKS] = {0}, order[MAX_EDGES] = {0}, counted = 0;
    for (uint32_t block = 2; block < graph->blocks; block++)
        group[block] = block;
    shuffle(state, order, (uint32_t)graph->edges.len);
    for (size_t i = 0; i < graph->edges.len; i++) {
        struct edge *edge = &graph->edges.at[order[i]];
        const uint32_t from = group[edge->from], to = group[edge->to];
        edge->flags = from == to ? EDGE_COUNTED : 0;
        counted += from == to;
        for (uint32_t block = 0; block < graph->blocks; block++)
            group[block] = group[block] == from ? to : group[block];
    }
    return counted;
}

/* A few walks from the entry to the exit, some common and some rare. */
static void random_flows(uint64_t *state, const struct graph *graph, int64_t *flows)
{
    uint32_t *first = graph_first_edges(graph);
    memset(flows, 0, MAX_EDGES * sizeof *flows);
    for (unsigned walk = 0; walk < 4; walk++) {
        const int64_t times = (int64_t)1 << below(state, 20);
        for (uint32_t block = 0, steps = 0; block != 1; steps++) {
            uint32_t edge = first[block];
            while (steps < 30 && graph_leaves(graph, edge + 1, block) && below(state, 2))
                edge++;
            flows[edge] += times;
            block = graph->edges.at[edge].to;
        }
    }
    free(first);
}

static struct shape shape_of(uint64_t *state, struct graph *graph, const int64_t *flows)
{
    struct buf encoded = {0};
    struct shape shape = {.key.sizes = {place_counters(state, graph)}};
    graph_encode(graph, &encoded);
    shape.key.graph_digest = graph_digest(encoded.data, encoded.len);
    assert_true(shape_set_graph(&shape, encoded.data, encoded.len));
    for (size_t i = 0, slot = 0; flows && i < graph->edges.len; i++)
        if (graph->edges.at[i].flags & EDGE_COUNTED)
            assert_true(shape_add_counter(&shape, COUNTER_EDGE, slot++, (uint64_t)flows[i]));
    buf_free(&encoded);
    return shape;
}

static void graphs_round_trip_and_give_every_flow(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed;
        int64_t flows[MAX_EDGES];
        struct graph graph = random_graph(&state), decoded;
        random_flows(&state, &graph, flows);
        struct shape shape = shape_of(&state, &graph, flows);
        assert_true(graph_of_shape(&shape, &decoded));
        assert_int_equal(decoded.edges.len, graph.edges.len);
        assert_memory_equal(decoded.edges.at, graph.edges.at,
                            graph.edges.len * sizeof(struct edge));
        int64_t *solved = graph_solve(&decoded, shape.counters);
        assert_memory_equal(solved, flows, graph.edges.len * sizeof *flows);
        free(solved);
        shape_clear(&shape);
        graph_clear(&graph);
        graph_clear(&decoded);
    }
}

static void counts_follow_a_renumbered_graph_but_no_other(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed;
        int64_t flows[MAX_EDGES];
        uint32_t number[MAX_BLOCKS] = {0};
        struct graph graph = random_graph(&state);
        random_flows(&state, &graph, flows);
        struct shape old = shape_of(&state, &graph, flows);
        shuffle(&state, number, graph.blocks - 2);
        vec_each (edge, &graph.edges) {
            edge->from = edge->from < 2 ? edge->from : 2 + number[edge->from - 2];
            edge->to = edge->to < 2 ? edge->to : 2 + number[edge->to - 2];
        }
        struct shape new = shape_of(&state, &graph, NULL);
        assert_true(shape_transfer_edges(&new, &old));
        int64_t *solved = graph_solve(&graph, new.counters);
        assert_memory_equal(solved, flows, graph.edges.len * sizeof *flows);

        struct edge *last = &graph.edges.at[graph.edges.len - 1];
        last->to = last->to == last->from ? 1 : last->from;
        struct shape changed = shape_of(&state, &graph, NULL);
        assert_false(shape_transfer_edges(&changed, &old));
        free(solved);
        shape_clear(&old);
        shape_clear(&new);
        shape_clear(&changed);
        graph_clear(&graph);
    }
}

static void scaling_keeps_every_taken_edge_taken(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed;
        int64_t flows[MAX_EDGES];
        struct graph graph = random_graph(&state);
        random_flows(&state, &graph, flows);
        struct shape shape = shape_of(&state, &graph, flows);
        const double factor = exp2((double)below(&state, 280) / 10 - 24);
        shape_scale(&shape, factor);
        int64_t *scaled = graph_solve(&graph, shape.counters);
        for (size_t i = 0; i < graph.edges.len; i++) {
            assert_true(flows[i] ? scaled[i] > 0 : scaled[i] == 0);
            assert_true(fabs((double)scaled[i] - (double)flows[i] * factor) <=
                        (double)graph.edges.len);
        }
        free(scaled);
        shape_clear(&shape);
        graph_clear(&graph);
    }
    assert_true(count_scale(UINT64_MAX / 2, 3) == UINT64_MAX);
}

/* Profiles. Names and shapes come from small sets, so that any two have some in common. */

static void add_random_shape(uint64_t *state, struct function *function, uint64_t context)
{
    uint64_t form = function->key + below(state, 3);
    struct graph graph = random_graph(&form);
    struct shape model = shape_of(&form, &graph, NULL);
    model.key.checksum = below(&form, UINT32_MAX);
    for (enum counter_kind kind = COUNTER_INTERVAL; kind <= COUNTER_PATH; kind++)
        model.key.sizes[kind] = below(&form, 3) ? 0 : 1 + (uint32_t)below(&form, 3);
    struct shape *shape = shape_put(function, &model.key);
    assert_true(shape_add_context(shape, context));
    assert_true(below(state, 4) == 0 || shape_set_graph(shape, model.graph, model.graph_len));
    const size_t len = below(state, 3) ? shape_offset(&shape->key, COUNTER_KINDS) : 0;
    for (uint32_t slot = 0; slot < len; slot++) {
        const enum counter_kind kind = shape_kind_at(&shape->key, slot);
        assert_true(shape_add_counter(shape, kind, slot, some_count(state)));
        while (counter_is_site(kind) && below(state, 3))
            assert_true(shape_add_value(shape, slot, below(state, 6) << 40, some_count(state)));
    }
    shape_clear(&model);
    graph_clear(&graph);
}

static void add_random_source(uint64_t *state, struct target *target)
{
    const uint64_t number = below(state, 4), context = below(state, 3);
    struct source *source = source_put(target, hash_and_u64(0, number),
                                       path_of("v%d/%d.c", (int)below(state, 2), (int)number).s);
    source->runs += below(state, 9);
    source->sum_max += some_count(state);
    assert_true(variant_put(source, context, path_of("%d.c", (int)below(state, 2)).s, "out"));
    while (below(state, 6)) {
        const struct path name = path_of("f\t%d", (int)below(state, 8));
        const char *const scopes[] = {NULL, NULL, path_base(source->path), "header.h"};
        struct function *function = function_put(source, hash_str(name.s), name.s);
        assert_true(
            function_describe(function, scopes[below(state, 4)], (unsigned)below(state, 4)));
        function_place(function, (uint32_t)some_count(state));
        add_random_shape(state, function, context);
    }
}

static struct profile random_profile(uint64_t *state)
{
    struct profile profile = {0};
    do
        add_random_source(state, target_put(&profile, below(state, 3) ? "gcc-12-a" : "gcc-12-b"));
    while (below(state, 4));
    const struct origin origin = {1 + below(state, UINT64_MAX - 1), 1 + some_count(state),
                                  some_count(state), 0};
    assert_true(origin_merge(&profile, &origin));
    return profile;
}

static void assert_same_shape(const struct shape *a, const struct shape *b)
{
    assert_int_equal(shape_key_order(&a->key, &b->key), 0);
    for (size_t slot = 0; slot < shape_offset(&a->key, COUNTER_KINDS); slot++)
        assert_int_equal(a->counters ? a->counters[slot] : 0, b->counters ? b->counters[slot] : 0);
    assert_int_equal(a->values.len, b->values.len);
    for (size_t i = 0; i < a->values.len; i++) {
        const struct value_count *x = &a->values.at[i], *y = &b->values.at[i];
        assert_true(x->slot == y->slot && x->value == y->value && x->count == y->count);
    }
}

static void assert_same_function(const struct function *a, const struct function *b)
{
    assert_string_equal(a->name, b->name);
    assert_string_equal(a->scope ? a->scope : "public", b->scope ? b->scope : "public");
    assert_true(a->key == b->key && a->flags == b->flags && a->position == b->position);
    assert_int_equal(a->shapes.len, b->shapes.len);
    for (size_t i = 0; i < a->shapes.len; i++) {
        const struct shape *x = &a->shapes.at[i], *y = &b->shapes.at[i];
        assert_same_shape(x, y);
        assert_true(x->graph_len == y->graph_len && x->contexts.len == y->contexts.len);
        assert_memory_equal(x->graph, y->graph, x->graph_len);
        assert_memory_equal(x->contexts.at, y->contexts.at, x->contexts.len * sizeof(uint64_t));
    }
}

static void assert_same_source(const struct source *a, const struct source *b)
{
    assert_string_equal(a->path, b->path);
    assert_true(a->key == b->key && a->runs == b->runs && a->sum_max == b->sum_max);
    assert_true(a->variants.len == b->variants.len && a->functions.len == b->functions.len);
    vec_each (variant, &a->variants) {
        assert_string_equal(variant->spelling, variant_find(b, variant->context)->spelling);
        assert_string_equal(variant->output, variant_find(b, variant->context)->output);
    }
    for (size_t i = 0; i < a->functions.len; i++)
        assert_same_function(&a->functions.at[i], &b->functions.at[i]);
}

/* Walks the trees, so that it also sees whatever the encoder might leave out. */
static void assert_same(const struct profile *a, const struct profile *b)
{
    assert_true(a->targets.len == b->targets.len && a->origins.len == b->origins.len);
    assert_int_equal(a->epoch, b->epoch);
    assert_memory_equal(a->origins.at, b->origins.at, a->origins.len * sizeof(struct origin));
    for (size_t i = 0; i < a->targets.len; i++) {
        const struct target *x = &a->targets.at[i], *y = &b->targets.at[i];
        assert_string_equal(x->name, y->name);
        assert_int_equal(x->sources.len, y->sources.len);
        for (size_t j = 0; j < x->sources.len; j++)
            assert_same_source(&x->sources.at[j], &y->sources.at[j]);
    }
}

static void profile_files_round_trip(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed, total;
        struct profile profile = random_profile(&state), decoded = {0}, head = {0};
        struct buf file = {0};
        profile.epoch = (uint32_t)below(&state, 3);
        profile_encode(&profile, (unsigned)below(&state, 4), &file);
        assert_true(profile_decode(file.data, file.len, &decoded, NULL));
        assert_same(&profile, &decoded);
        assert_true(profile_survey(file.data, file.len, &head, &total, NULL));
        assert_int_equal(total, profile_total(&profile));
        assert_int_equal(profile_runs(&head), profile_runs(&profile));

        profile_clear(&decoded);
        assert_false(profile_decode(file.data, below(&state, file.len), &decoded, NULL));
        ((uint8_t *)file.data)[below(&state, file.len)] ^= (uint8_t)(1 << below(&state, 7));
        assert_false(profile_decode(file.data, file.len, &decoded, NULL));
        assert_int_equal(decoded.targets.len, 0);
        buf_free(&file);
        profile_clear(&profile);
        profile_clear(&head);
    }
}

static void merging_is_independent_of_order_and_grouping(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed, total = 0;
        uint32_t order[INPUTS] = {0};
        struct profile inputs[INPUTS], in_order = {0}, halves[2] = {0};
        for (size_t i = 0; i < INPUTS; i++) {
            inputs[i] = random_profile(&state);
            total += profile_total(&inputs[i]);
            assert_true(profile_merge(&in_order, &inputs[i]));
        }
        shuffle(&state, order, INPUTS);
        for (size_t i = 0; i < INPUTS; i++) {
            struct buf file = {0};
            profile_encode(&inputs[order[i]], 0, &file);
            assert_true(profile_decode(file.data, file.len, &halves[below(&state, 2)], NULL));
            buf_free(&file);
            profile_clear(&inputs[order[i]]);
        }
        assert_true(profile_merge(&halves[0], &halves[1]));
        assert_same(&in_order, &halves[0]);
        assert_int_equal(profile_total(&in_order), total);
        profile_clear(&in_order);
        profile_clear(&halves[0]);
        profile_clear(&halves[1]);
    }
}

/* Each file comes twice, so the sum skips the sources without counts the second time. */
static void surveying_into_a_sum_equals_merging(void **unused)
{
    (void)unused;
    size_t idle = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed, total = 0;
        struct profile merged = {0};
        struct profile_sum sum = {0};
        for (size_t i = 0; i < INPUTS; i++) {
            struct profile input = random_profile(&state);
            struct buf file = {0};
            profile_encode(&input, 0, &file);
            for (int times = 0; times < 2; times++) {
                struct profile head = {0};
                assert_true(profile_merge(&merged, &input));
                assert_true(profile_survey_into(file.data, file.len, &head, &total, &sum, NULL));
                assert_int_equal(total, profile_total(&input));
                assert_true(origins_merge(&sum.counts, &head));
                profile_clear(&head);
            }
            buf_free(&file);
            profile_clear(&input);
        }
        assert_same(&merged, &sum.counts);
        idle += sum.idle.len;
        profile_clear(&merged);
        profile_sum_clear(&sum);
    }
    assert_true(idle > 0);
}

static void counters_saturate(void **unused)
{
    (void)unused;
    struct shape shape = {.key.sizes = {1}};
    for (int i = 0; i < 3; i++)
        assert_true(shape_add_counter(&shape, COUNTER_EDGE, 0, UINT64_C(1) << 63));
    assert_true(shape.counters[0] == UINT64_MAX);
    shape_clear(&shape);
}

static void bundles_round_trip(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed;
        struct profile profile = random_profile(&state), decoded = {0};
        struct bundle bundle = {0}, read = {0};
        struct buf file = {0};
        const uint64_t total = profile_total(&profile);
        if (seed % 2)
            profile_drop_private(&profile);
        assert_true(bundle_set_profile(&bundle, "odd\tname\n", &profile, NULL));
        assert_true(bundle_encode(&bundle, &file, NULL));
        assert_true(bundle_decode(file.data, file.len, &read, NULL));
        assert_string_equal(read.package, "odd\tname\n");
        assert_true(bundle_get_profile(&read, &decoded, NULL));
        assert_same(&profile, &decoded);
        assert_int_equal(profile_total(&decoded), total);

        bundle_clear(&read);
        assert_false(bundle_decode(file.data, below(&state, file.len), &read, NULL));
        buf_free(&file);
        bundle_clear(&bundle);
        bundle_clear(&read);
        profile_clear(&profile);
        profile_clear(&decoded);
    }
}

/* Origins come from a small set, so that the bundles repeat, cover and partly overlap each other.
 */
static void write_random_bundle(uint64_t *state, const char *path)
{
    struct profile profile = random_profile(state);
    struct bundle bundle = {0};
    struct buf file = {0};
    vec_free(&profile.origins);
    do
        assert_true(origin_merge(&profile,
                                 &(struct origin){1 + below(state, 9), 1 + below(state, 2), 1, 0}));
    while (below(state, 3) == 0);
    assert_true(bundle_set_profile(&bundle, below(state, 4) ? "a" : "b", &profile, NULL));
    assert_true(bundle_encode(&bundle, &file, NULL) && fs_write(path, &file, 0, NULL));
    buf_free(&file);
    bundle_clear(&bundle);
    profile_clear(&profile);
}

static void combining_bundles_is_independent_of_order(void **unused)
{
    (void)unused;
    struct path dir, paths[INPUTS];
    assert_true(fs_make_temp_dir(NULL, &dir, NULL));
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed;
        struct combination results[2] = {0};
        struct buf files[2] = {0};
        for (int i = 0; i < INPUTS; i++)
            write_random_bundle(&state, (paths[i] = path_of("%s/%d", dir.s, i)).s);
        for (int turn = 0; turn < 2; turn++) {
            uint32_t order[INPUTS] = {0};
            char *names[INPUTS + 1] = {0};
            shuffle(&state, order, INPUTS);
            for (int i = 0; i < INPUTS; i++)
                names[i] = paths[order[i]].s;
            assert_true(bundles_combine(names, seed % 2, NULL, &results[turn], NULL));
            assert_true(bundle_encode(&results[turn].bundle, &files[turn], NULL));
        }
        assert_int_equal(files[0].len, files[1].len);
        assert_memory_equal(files[0].data, files[1].data, files[0].len);
        assert_int_equal(results[0].rejects.len, results[1].rejects.len);
        for (int turn = 0; turn < 2; turn++) {
            combination_clear(&results[turn]);
            buf_free(&files[turn]);
        }
    }
    fs_remove_tree(dir.s, NULL);
}

static void gcda_files_round_trip(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed;
        const uint32_t version = seed % 2 ? 0x4231342a : 0x4232322a; /* GCC 11.4 and 12.2 */
        struct profile profile = random_profile(&state);
        struct source *source = profile.targets.at->sources.at, raw = {0};
        struct buf file = {0};
        unsigned major;
        gcda_fit(source);
        gcda_begin(&file, version, 1, source);
        vec_each (function, &source->functions)
            gcda_add_function(&file, version, (uint32_t)function->key, function->position,
                              function->shapes.at);
        gcda_end(&file);
        assert_true(gcda_decode(file.data, file.len, &major, &raw, NULL));
        assert_int_equal(major, seed % 2 ? 11 : 12);
        assert_true(raw.runs == source->runs && raw.sum_max == source->sum_max);
        assert_int_equal(raw.functions.len, source->functions.len);
        vec_each (function, &source->functions) {
            const struct function *read = function_find(&raw, (uint32_t)function->key);
            assert_int_equal(read->position, function->position);
            function->shapes.at->key.graph_digest = 0;
            assert_same_shape(function->shapes.at, read->shapes.at);
        }
        struct source cut = {0};
        assert_false(gcda_decode(file.data, below(&state, file.len), &major, &cut, NULL));
        source_clear(&cut);
        source_clear(&raw);
        buf_free(&file);
        profile_clear(&profile);
    }
}

static void indexes_round_trip(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed;
        struct index index = {0}, read = {0};
        struct buf file = {0};
        while (below(&state, 8)) {
            struct index_entry *entry = index_put(
                &index, (char[]){(char)(1 + below(&state, 255)), (char)below(&state, 12), 0});
            entry->size = some_count(&state);
            memset(entry->digest.hex, '0' + (int)below(&state, 10), sizeof entry->digest.hex - 1);
        }
        index_encode(&index, &file);
        assert_true(index_decode(file.data, file.len, &read, NULL));
        assert_int_equal(read.entries.len, index.entries.len);
        vec_each (entry, &index.entries) {
            assert_int_equal(index_find(&read, entry->package)->size, entry->size);
            assert_string_equal(index_find(&read, entry->package)->digest.hex, entry->digest.hex);
        }
        buf_free(&file);
        index_clear(&index);
        index_clear(&read);
    }
}

static void overlap_is_symmetric_and_ignores_scale(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t state = seed;
        struct profile a = random_profile(&state), b = random_profile(&state), tripled = {0};
        struct difference ab = {0}, ba = {0}, same = {0};
        assert_true(profile_merge(&tripled, &a));
        profile_scale(&tripled, 3);
        assert_true(profile_difference(&a, &b, &ab) && profile_difference(&b, &a, &ba) &&
                    profile_difference(&a, &tripled, &same));
        assert_true(ab.overlap >= 0 && ab.overlap <= 1 && fabs(ab.overlap - ba.overlap) < 1e-9);
        assert_true(same.overlap == (profile_total(&a) ? 1 : 0));
        difference_clear(&ab);
        difference_clear(&ba);
        difference_clear(&same);
        profile_clear(&a);
        profile_clear(&b);
        profile_clear(&tripled);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(graphs_round_trip_and_give_every_flow),
        cmocka_unit_test(counts_follow_a_renumbered_graph_but_no_other),
        cmocka_unit_test(scaling_keeps_every_taken_edge_taken),
        cmocka_unit_test(profile_files_round_trip),
        cmocka_unit_test(merging_is_independent_of_order_and_grouping),
        cmocka_unit_test(surveying_into_a_sum_equals_merging),
        cmocka_unit_test(counters_saturate),
        cmocka_unit_test(bundles_round_trip),
        cmocka_unit_test(combining_bundles_is_independent_of_order),
        cmocka_unit_test(gcda_files_round_trip),
        cmocka_unit_test(indexes_round_trip),
        cmocka_unit_test(overlap_is_symmetric_and_ignores_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
