/* SPDX-License-Identifier: 0BSD */
#include "part.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/wait.h>

struct hook_module profctl_module_v1;

static struct own_part {
    const struct hook_family *family;
    struct space saved, inbox;
    uint64_t settled; /* the digest of counts that need no more saving; 0 at first */
    bool unsaveable;
} own_parts[HOOK_MAX_PARTS];
static uint32_t added_parts;
static struct stat first_root;

uint64_t *profctl_add_part(const struct hook_family *family, uint64_t package)
{
    package = package ? package : le64_get(profctl_identity_v1.package);
    uint32_t i = 0;
    while (i < added_parts &&
           (own_parts[i].family != family || profctl_module_v1.parts[i].package != package))
        i++;
    if (i == HOOK_MAX_PARTS || profctl_module_v1.part_count)
        return NULL;
    added_parts += i == added_parts;
    own_parts[i].family = family;
    profctl_module_v1.parts[i].package = package;
    return &profctl_module_v1.parts[i].root;
}

/* Not getenv: shells define their own. */
static const char *store_from_environment(void)
{
    static const char name[] = "PROFCTL_STORE=";
    for (char **entry = environ; entry && *entry; entry++) {
        size_t same = 0;
        while (name[same] && (*entry)[same] == name[same])
            same++;
        if (!name[same] && (*entry)[same])
            return *entry + same;
    }
    return NULL;
}

/* Now, before the program changes its environment or its folder. Left empty if it is too long. */
static void choose_store(struct hook_module *module)
{
    const char *given = module->secure ? NULL : store_from_environment();
    const char *store = given ? given : profctl_identity_v1.store;
    size_t len = 0;
    if (*store != '/') {
        const long size = syscall(SYS_getcwd, module->store, sizeof module->store);
        len = size > 0 && module->store[0] == '/' ? (size_t)size : sizeof module->store;
        module->store[len - 1] = '/';
    }
    while (len < sizeof module->store && *store)
        module->store[len++] = *store++;
    module->store[len < sizeof module->store ? len : 0] = '\0';
}

static struct sink measure(const struct hook_part *part, const struct own_part *own)
{
    struct sink sink = {.task = SINK_MEASURE};
    own->family->walk(&sink, part->root);
    return sink;
}

/* The binary's ID names the file of its main part. Any other needs a name of its own. */
static uint64_t file_id_of(const struct hook_part *part, const struct own_part *own)
{
    const struct hook_identity *identity = &profctl_identity_v1;
    const uint64_t binary = le64_get(identity->binary);
    const uint64_t derived =
        run_checksum(run_mix(binary, part->package), part->family, sizeof part->family);
    /* Every program that links a static library shares its ID, but not its layout or its size. */
    if (le32_get(identity->flags) & HOOK_EMBEDDED)
        return run_mix(run_mix(derived, measure(part, own).layout_id),
                       (uintptr_t)part - (uintptr_t)identity);
    return part->package == le64_get(identity->package) &&
                   !__builtin_memcmp(part->family, identity->family, sizeof part->family)
               ? binary
               : derived;
}

/*
 * Room for a snapshot, without the cost of counting the counters. Each takes eight bytes of data
 * and several of code, and typically three in a snapshot. It is only address space until it is
 * used.
 */
static uint64_t offer_size_for(struct binary_size size)
{
    const uint64_t bound = size.data < 2 * size.code ? size.data : 2 * size.code;
    return (32768 + 3 * bound / 2) & ~(uint64_t)7;
}

static void start_part(struct hook_part *part, struct own_part *own, uint64_t offer_size)
{
    __builtin_memcpy(part->family, own->family->name, sizeof part->family);
    part->file_id = file_id_of(part, own);
    if (offer_size && space_get(&own->inbox, 2 * offer_size)) {
        part->inbox = (uintptr_t)own->inbox.data;
        part->offer_size = offer_size;
    }
}

bool parts_start(struct binary_size size, bool confined)
{
    struct hook_module *module = &profctl_module_v1;
    if (!added_parts)
        return false;
    module->address = (uintptr_t)module;
    module->secure = getauxval(AT_SECURE) != 0;
    if (!confined) {
        choose_store(module);
        sys_stat(AT_FDCWD, "/", &first_root);
    }
    for (uint32_t i = 0; i < added_parts; i++)
        start_part(&module->parts[i], &own_parts[i], confined ? 0 : offer_size_for(size));
    __atomic_store_n(&module->part_count, added_parts, __ATOMIC_SEQ_CST);
    return true;
}

/* A chroot is the program's own, and no place for a new store. */
static bool may_create_store(void)
{
    struct stat root;
    return !profctl_module_v1.secure && sys_stat(AT_FDCWD, "/", &root) &&
           root.st_ino == first_root.st_ino && root.st_dev == first_root.st_dev;
}

struct delivery {
    const struct counters *counters;
    struct run_record *record;
    bool done;
};

static void deliver(struct delivery *delivery)
{
    int folder = folder_open(profctl_module_v1.store, false);
    if (folder < 0 && errno == ENOENT && *profctl_module_v1.store && may_create_store())
        folder = folder_open(profctl_module_v1.store, true);
    delivery->done = folder >= 0 && append_record(folder, delivery->counters, delivery->record);
    sys_close(folder);
}

static int deliver_after_closing(void *delivery)
{
    enum { NEEDED_DESCRIPTORS = 4 };
    for (int fd = 0; fd < NEEDED_DESCRIPTORS; fd++)
        sys_close(fd);
    deliver(delivery);
    return 0;
}

#ifdef __GLIBC__
/* Many a program has a clone() of its own. */
extern __typeof__(clone) __clone;
#define clone __clone
#endif

/* With no descriptor free, a short-lived task closes some in its own copy of the table. */
static void deliver_from_helper(struct delivery *delivery)
{
    struct space stack;
    if (!space_get(&stack, 1 << 16))
        return;
    /* It sends no signal when it ends, and the program's own wait() does not see it. */
    const int helper =
        clone(deliver_after_closing, stack.data + stack.size / 2, CLONE_VM | CLONE_VFORK, delivery);
    if (helper > 0)
        syscall(SYS_wait4, helper, NULL, __WCLONE, NULL);
    space_release(&stack);
}

static void advance(struct hook_part *part)
{
    __atomic_fetch_add(&part->generation, 1, __ATOMIC_SEQ_CST);
}

static void keep_as_saved(struct hook_part *part, struct own_part *own, struct space *snapshot)
{
    const struct space old = own->saved;
    own->saved = *snapshot;
    part->saved = (uintptr_t)snapshot->data;
    *snapshot = old;
}

/* The generation has just been advanced. A flush under way gets a moment to succeed or withdraw. */
static const struct hook_offer *offer_in_force(struct hook_part *part)
{
    enum { WAITS = 250, WAIT_ROUND = 1 };
    const uint32_t generation = part->generation - 1;
    for (int i = 0;; i++) {
        const uint8_t which = __atomic_load_n(&part->offer, __ATOMIC_SEQ_CST);
        const struct hook_offer *offer = (void *)(uintptr_t)hook_offer_address(part, which);
        if (!which || offer->generation != generation)
            return NULL;
        __atomic_store_n(&part->seen, hook_offer_id(generation, which), __ATOMIC_SEQ_CST);
        if (__atomic_load_n(&offer->confirmed, __ATOMIC_SEQ_CST) || i == WAITS)
            return offer;
        sys_pause(WAIT_ROUND);
    }
}

static void take_offer(struct hook_part *part, struct own_part *own)
{
    const struct hook_offer *offer = offer_in_force(part);
    if (!offer)
        return;
    struct space copy;
    if (!space_get(&copy, record_size(&offer->snapshot))) {
        own->unsaveable = true;
        return;
    }
    __builtin_memcpy(copy.data, &offer->snapshot, copy.size);
    keep_as_saved(part, own, &copy);
    space_release(&copy);
}

/* Odd, so that a part that has counted nothing still saves its run once. */
static uint64_t as_settled(uint64_t digest)
{
    return digest | 1;
}

static bool has_news(const struct hook_part *part, const struct own_part *own)
{
    if (own->unsaveable || !own->settled)
        return !own->unsaveable;
    struct sink sink = {.task = SINK_COUNTS};
    own->family->walk(&sink, part->root);
    return as_settled(sink.digest) != own->settled;
}

bool parts_have_news(void)
{
    for (uint32_t i = 0; i < added_parts; i++)
        if (has_news(&profctl_module_v1.parts[i], &own_parts[i]))
            return true;
    return false;
}

static void save_part(struct hook_part *part, struct own_part *own)
{
    struct counters counters = {
        .identity = &profctl_identity_v1, .part = part, .walk = own->family->walk};
    struct space snapshot = {0}, difference = {0};
    advance(part);
    take_offer(part, own);
    /* With no sound snapshot to subtract, anything saved might be counted twice. */
    if (own->unsaveable)
        return;
    struct run_record *news =
        snapshot_take(&counters, &snapshot)
            ? snapshot_subtract(record_in(&snapshot), record_in(&own->saved), &difference)
            : NULL;
    bool settled = news != NULL;
    if (news && record_has_news(news)) {
        struct delivery delivery = {&counters, news, false};
        deliver(&delivery);
        if (!delivery.done && errno == EMFILE)
            deliver_from_helper(&delivery);
        if (delivery.done)
            keep_as_saved(part, own, &snapshot);
        settled = delivery.done;
    }
    if (settled)
        own->settled = as_settled(counters.digest);
    advance(part);
    space_release(&difference);
    space_release(&snapshot);
}

void parts_save(void)
{
    for (uint32_t i = 0; i < added_parts; i++)
        if (!own_parts[i].unsaveable)
            save_part(&profctl_module_v1.parts[i], &own_parts[i]);
}

void parts_confine(void)
{
    for (uint32_t i = 0; i < added_parts; i++)
        if (own_parts[i].family->confine)
            own_parts[i].family->confine(measure(&profctl_module_v1.parts[i], &own_parts[i]).sites);
}

/* The child makes itself an offer of all that it has inherited. */
static void disown_part(struct hook_part *part, struct own_part *own)
{
    struct hook_offer *offer = (struct hook_offer *)own->inbox.data;
    /* Mostly the parent has just saved it all. */
    if (part->generation % 2 == 0 && !has_news(part, own))
        return;
    part->generation |= 1;
    if (own->unsaveable || !offer) {
        own->unsaveable = true;
        return;
    }
    uint8_t *entries = (uint8_t *)(&offer->snapshot + 1);
    struct sink sink = {.task = SINK_COUNTS};
    sink.out = (struct run_writer){.at = entries, .end = own->inbox.data + part->offer_size};
    own->family->walk(&sink, part->root);
    own->unsaveable = sink.out.full;
    if (own->unsaveable)
        return;
    offer->snapshot.size = le32_of((uint32_t)(sink.out.at - entries));
    offer->generation = part->generation + 1;
    offer->confirmed = 1;
    part->offer = 1;
    own->settled = as_settled(sink.digest);
    advance(part);
}

void parts_disown(void)
{
    for (uint32_t i = 0; i < added_parts; i++)
        disown_part(&profctl_module_v1.parts[i], &own_parts[i]);
}

void parts_finish(bool free_memory)
{
    for (uint32_t i = 0; i < added_parts; i++) {
        __atomic_fetch_or(&profctl_module_v1.parts[i].generation, 1, __ATOMIC_SEQ_CST);
        own_parts[i].unsaveable = true;
        if (!free_memory)
            continue;
        space_release(&own_parts[i].saved);
        space_release(&own_parts[i].inbox);
    }
}
