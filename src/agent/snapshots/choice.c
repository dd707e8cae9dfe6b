#include "agent/snapshots/choice.h"

#include "agent/manners.h"
#include "agent/snapshots/parcel.h"
#include "agent/snapshots/survey.h"

#define SHAPE_LIMIT 32

struct seen_shape {
    uint64_t key;
    atomic_llong count;
};

// All kernels of one name. One is never freed.
struct kernel_entry {
    struct kernel_entry *next;
    unsigned link_number;
    struct kernel_tally *tally;
    size_t shape_count;
    struct seen_shape shapes[SHAPE_LIMIT];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct kernel_entry *entries;

void choice_reset_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static struct kernel_entry *introduce(const char *name)
{
    struct parcel parcel;
    struct error error;
    struct kernel_entry *entry = calloc(1, sizeof *entry);
    if (!entry || !parcel_create(&parcel, sizeof *entry->tally, &error)) {
        free(entry);
        control.dropped_details++;
        return NULL;
    }
    *entry = (struct kernel_entry){entries, recorder_link.number, (void *)parcel.data};
    strncpy(entry->tally->name, name, sizeof entry->tally->name - 1);
    if (!parcel_hand_over(&parcel, MESSAGE_KERNEL))
        control.dropped_details++;
    parcel_close(&parcel);
    return entries = entry;
}

static struct kernel_entry *find_entry(const struct call *call, struct notes *notes)
{
    if (notes->entry && notes->entry->link_number == recorder_link.number)
        return notes->entry;
    MIND_MANNERS;
    AUTO_FREE char *name =
        properties_ask_text(call_driver(call)->clGetKernelInfo,
                            (void *)call_known(call, KNOWN_KERNEL, 0), CL_KERNEL_FUNCTION_NAME);
    if (!name)
        return NULL;
    struct kernel_entry *entry = entries;
    while (entry && (entry->link_number != recorder_link.number ||
                     strncmp(entry->tally->name, name, KERNEL_NAME_BYTES - 1) != 0))
        entry = entry->next;
    return notes->entry = entry ? entry : introduce(name);
}

// Another source, or other options, make another shape.
static uint64_t shape_key(const struct call *call, const struct snapshot *shape)
{
    const struct noted_build *build = survey_build(call, &(struct object *){0});
    uint64_t key = build ? build->fingerprint : 0;
    for (int axis = 0; axis < 3; axis++)
        key = ((key ^ shape->global_size[axis]) * 0x9e3779b97f4a7c15 ^ shape->local_size[axis]) *
              0xff51afd7ed558ccd;
    return key;
}

static struct seen_shape *find_shape(struct kernel_entry *entry, uint64_t key)
{
    size_t index = 0;
    while (index < entry->shape_count && entry->shapes[index].key != key)
        index++;
    if (index == SHAPE_LIMIT)
        return NULL;
    if (index == entry->shape_count)
        entry->shapes[entry->shape_count++].key = key;
    return &entry->shapes[index];
}

static void choose(struct choice *choice, struct kernel_entry *entry, uint64_t key)
{
    const struct kernel_tally *tally = choice->tally = entry->tally;
    int64_t dispatch = choice->dispatch = ++choice->tally->seen;
    if (!tally->is_chosen || tally->first) {
        choice->is_taken = tally->is_chosen && dispatch >= tally->first && dispatch <= tally->last;
        return;
    }
    // The first may be a warm-up. An odd and an even one catch both turns of swapped buffers, and
    // those between are left to be timed. Sizes that never repeat get ever rarer snapshots.
    choice->shape = find_shape(entry, key);
    int64_t count = choice->shape ? ++choice->shape->count : 0;
    choice->is_taken =
        choice->shape ? count == 1 || count == 4 || count == 16 : !(dispatch & (dispatch - 1));
}

struct choice choice_make(const struct call *call)
{
    struct choice choice = {0};
    struct snapshot shape = {0};
    struct notes *notes =
        tracking_notes(object_find(call_known(call, KNOWN_KERNEL, 0), OBJECT_KERNEL));
    if (!notes || !survey_shape(call, &shape))
        return choice;
    uint64_t key = shape_key(call, &shape);
    pthread_mutex_lock(&lock);
    struct kernel_entry *entry = find_entry(call, notes);
    if (entry)
        choose(&choice, entry, key);
    pthread_mutex_unlock(&lock);
    if (choice.is_taken && choice.tally->skipped_vendor)
        choice.is_taken =
            choice.tally->skipped_vendor !=
            properties_ask_number(call_driver(call)->clGetDeviceInfo, survey_device_of(call),
                                  CL_DEVICE_VENDOR_ID, sizeof(cl_uint));
    return choice;
}

void choice_undo(const struct choice *choice)
{
    if (choice->tally)
        choice->tally->seen--;
    if (choice->shape)
        choice->shape->count--;
}
