/* SPDX-License-Identifier: 0BSD */
#include "part.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/wait.h>

#include "guest.h"
#include "table.h"

struct hook_module profctl_module_v1;

static struct own_part {
    const struct hook_family *family;
    struct space saved, inbox;
    uint64_t settled; /* the digest of counts that need no more saving; 0 at first */
    bool unsaveable;
    /* A guest's. The room is for the last snapshot, the next and their difference. */
    struct mapped_table table;
    struct space room;
} own_parts[HOOK_MAX_PARTS];
static uint32_t added_parts;
static bool as_guest;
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
const char *trusted_variable(const char *name)
{
    if (getauxval(AT_SECURE))
        return NULL;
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
static void choose_store(struct hook_module *module, bool confined)
{
    const char *given = trusted_variable("PROFCTL_STORE=");
    const char *store = given ? given : profctl_identity_v1.store;
    size_t len = 0;
    if (*store != '/') {
        const long size = confined ? -1 : syscall(SYS_getcwd, module->store, sizeof module->store);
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
    for (const struct hook_part *earlier = profctl_module_v1.parts; earlier < part; earlier++)
        part->repeats_runs |= earlier->package == part->package;
    if (offer_size && space_get(&own->inbox, 2 * offer_size)) {
        part->inbox = (uintptr_t)own->inbox.data;
        part->offer_size = offer_size;
    }
}

static bool start_parts(uint64_t offer_size, bool confined)
{
    struct hook_module *module = &profctl_module_v1;
    if (!added_parts)
        return false;
    module->address = (uintptr_t)module;
    module->revision = HOOK_REVISION;
    module->secure = getauxval(AT_SECURE) != 0;
    choose_store(module, confined);
    if (!confined)
        sys_stat(AT_FDCWD, "/", &first_root);
    for (uint32_t i = 0; i < added_parts; i++)
        start_part(&module->parts[i], &own_parts[i], offer_size);
    __atomic_store_n(&module->part_count, added_parts, __ATOMIC_SEQ_CST);
    return true;
}

bool parts_start(struct binary_size size, bool confined)
{
    return start_parts(confined ? 0 : offer_size_for(size), confined);
}

/* A chroot is the program's own, and no place for a new store. */
static bool may_create_store(void)
{
    struct stat root;
    return !profctl_module_v1.secure && sys_stat(AT_FDCWD, "/", &root) &&
           root.st_ino == first_root.st_ino && root.st_dev == first_root.st_dev;
}

static int open_own_folder(void)
{
    const int folder = folder_open(profctl_module_v1.store, false);
    if (folder < 0 && errno == ENOENT && *profctl_module_v1.store && may_create_store())
        return folder_open(profctl_module_v1.store, true);
    return folder;
}

static struct counters counters_of(const struct hook_part *part, const struct own_part *own)
{
    return (struct counters){
        .identity = &profctl_identity_v1, .part = part, .walk = own->family->walk};
}

enum { GUEST_ROOMS = 3 };

/* For the largest snapshot that either compiler's counters can make, or that a flush can offer. */
static uint64_t room_size_for(const struct sink *measured, uint64_t offer_size)
{
    enum { COUNTER_BYTES = 15, VALUE_BYTES = 25, SITE_VALUES = 32 };
    const uint64_t size =
        measured->slots * COUNTER_BYTES + measured->sites * SITE_VALUES * VALUE_BYTES;
    return (size > offer_size ? size : offer_size) + sizeof(struct run_record) + RUN_MAX_ENTRY_SIZE;
}

/* Empty unless this is a guest. */
static struct space room_at(const struct own_part *own, size_t index)
{
    const size_t size = own->room.size / GUEST_ROOMS;
    return size ? (struct space){own->room.data + index * size, size, true} : (struct space){0};
}

static struct space room_for_snapshot(const struct own_part *own)
{
    return room_at(own, own->saved.data == own->room.data ? 1 : 0);
}

static void prepare_guest_part(const struct hook_part *part, struct own_part *own, int folder)
{
    const struct sink measured = measure(part, own);
    struct counters counters = counters_of(part, own);
    counters.slots = measured.slots;
    if (own->family->confine)
        own->family->confine(measured.sites);
    if (folder >= 0 &&
        space_get(&own->room, GUEST_ROOMS * room_size_for(&measured, part->offer_size)))
        table_map(&own->table, folder, &counters, measured.sites);
}

bool parts_start_as_guest(struct binary_size size, bool filtered)
{
    struct signal_set signals;
    as_guest = true;
    if (!start_parts(offer_size_for(size), filtered))
        return false;
    if (!filtered)
        sys_block_signals(&signals);
    const int folder = filtered ? -1 : open_own_folder();
    for (uint32_t i = 0; i < added_parts; i++)
        prepare_guest_part(&profctl_module_v1.parts[i], &own_parts[i], folder);
    sys_close(folder);
    if (!filtered)
        sys_restore_signals(&signals);
    return true;
}

void parts_pause(unsigned round)
{
    (as_guest ? guest_pause : sys_pause)(round);
}

struct delivery {
    const struct counters *counters;
    struct run_record *record;
    bool done;
};

static void deliver(struct delivery *delivery)
{
    const int folder = open_own_folder();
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
        parts_pause(WAIT_ROUND);
    }
}

static void take_offer(struct hook_part *part, struct own_part *own)
{
    const struct hook_offer *offer = offer_in_force(part);
    if (!offer)
        return;
    const size_t size = record_size(&offer->snapshot);
    struct space copy = room_for_snapshot(own);
    if (!copy.borrowed && !space_get(&copy, size)) {
        own->unsaveable = true;
        return;
    }
    __builtin_memcpy(copy.data, &offer->snapshot, size);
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

static bool store_news(const struct own_part *own, const struct counters *counters,
                       struct run_record *news)
{
    if (as_guest) {
        table_add(&own->table, news);
        return true;
    }
    struct delivery delivery = {counters, news, false};
    deliver(&delivery);
    if (!delivery.done && errno == EMFILE)
        deliver_from_helper(&delivery);
    return delivery.done;
}

static void save_part(struct hook_part *part, struct own_part *own)
{
    struct counters counters = counters_of(part, own);
    advance(part);
    take_offer(part, own);
    /* With no sound snapshot to subtract, anything saved might be counted twice. */
    if (own->unsaveable)
        return;
    struct space snapshot = room_for_snapshot(own), difference = room_at(own, GUEST_ROOMS - 1);
    const struct run_record *earlier = record_in(&own->saved);
    struct run_record *news = NULL;
    if (as_guest && snapshot_take_into(&counters, &snapshot))
        news = snapshot_subtract_into(record_in(&snapshot), earlier, &difference);
    else if (!as_guest && snapshot_take(&counters, &snapshot))
        news = snapshot_subtract(record_in(&snapshot), earlier, &difference);
    const bool stored = news && record_has_news(news) && store_news(own, &counters, news);
    if (stored || (news && !record_has_news(news)))
        own->settled = as_settled(counters.digest);
    if (stored)
        keep_as_saved(part, own, &snapshot);
    advance(part);
    space_release(&difference);
    space_release(&snapshot);
}

void parts_save(void)
{
    for (uint32_t i = 0; i < added_parts; i++)
        if (!own_parts[i].unsaveable && (!as_guest || own_parts[i].table.mapping.data))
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
        space_release(&own_parts[i].room);
        space_release(&own_parts[i].table.mapping);
    }
    /* Some targets cannot tell that a hidden function is absent, but all can with a pointer. */
    static void (*const volatile release_provided)(void) = profctl_release_provided;
    if (free_memory && as_guest && release_provided)
        release_provided();
}
