#include "api/signature.h"

#include "base/macros.h"

#include <stdlib.h>
#include <string.h>

// clang-format off
static const struct type_name {
    const char *name;
    uint8_t type;
    uint8_t list_type;
    uint8_t object_kind;
} type_names[] = {
    {"unused", TYPE_UNUSED}, {"uint", TYPE_UINT, TYPE_NUMBERS}, {"int", TYPE_INT, TYPE_NUMBERS},
    {"bool", TYPE_BOOL}, {"long", TYPE_LONG}, {"float", TYPE_FLOAT, TYPE_NUMBERS},
    {"double", TYPE_DOUBLE, TYPE_NUMBERS}, {"gl.", TYPE_GL_ENUM, TYPE_NUMBERS},
    {"glbits.", TYPE_GL_FLAGS}, {"redundant", TYPE_REDUNDANT},
    {"size", TYPE_SIZE, TYPE_SIZES}, {"enum", TYPE_ENUM, TYPE_ENUMS}, {"address", TYPE_ADDRESS},
    {"given", TYPE_GIVEN}, {"text", TYPE_TEXT, TYPE_TEXT}, {"properties", TYPE_PROPERTIES},
    {"image", TYPE_IMAGE}, {"value", TYPE_UNUSED, TYPE_VALUE}, {"status", TYPE_STATUS},
    {"...", TYPE_REST},
    {"flags.mem", TYPE_FLAGS}, {"flags.map", TYPE_FLAGS}, {"flags.migrate", TYPE_FLAGS},
    {"flags.queue", TYPE_FLAGS}, {"flags.device", TYPE_FLAGS},
    {"platform", TYPE_OBJECT, TYPE_OBJECTS, OBJECT_PLATFORM},
    {"device", TYPE_OBJECT, TYPE_OBJECTS, OBJECT_DEVICE},
    {"context", TYPE_OBJECT, TYPE_OBJECTS, OBJECT_CONTEXT},
    {"queue", TYPE_OBJECT, TYPE_OBJECTS, OBJECT_QUEUE},
    {"memory", TYPE_OBJECT, TYPE_OBJECTS, OBJECT_MEMORY},
    {"svm", TYPE_OBJECT, TYPE_OBJECTS, OBJECT_SVM},
    {"sampler", TYPE_OBJECT, TYPE_OBJECTS, OBJECT_SAMPLER},
    {"program", TYPE_OBJECT, TYPE_OBJECTS, OBJECT_PROGRAM},
    {"kernel", TYPE_OBJECT, TYPE_OBJECTS, OBJECT_KERNEL},
    {"event", TYPE_OBJECT, TYPE_OBJECTS, OBJECT_EVENT},
    {"command_buffer", TYPE_OBJECT, TYPE_OBJECTS, OBJECT_COMMAND_BUFFER},
    {"semaphore", TYPE_OBJECT, TYPE_OBJECTS, OBJECT_SEMAPHORE},
};
// clang-format on

static int index_of(const struct signature *signature, const char *name, size_t length)
{
    for (size_t index = 0; index < signature->count; index++) {
        const struct parameter *parameter = &signature->parameters[index];
        if (parameter->name_length == length && memcmp(parameter->name, name, length) == 0)
            return (int)index;
    }
    return -1;
}

int signature_index(const struct signature *signature, const char *name)
{
    return index_of(signature, name, strlen(name));
}

static const struct type_name *find_type(const char *name, size_t length)
{
    for (size_t index = 0; index < LENGTH(type_names); index++)
        if (strncmp(type_names[index].name, name, length) == 0 && !type_names[index].name[length])
            return &type_names[index];
    return NULL;
}

static bool read_count(const struct signature *signature, const char *text,
                       struct parameter *parameter)
{
    parameter->fixed_count = (uint8_t)strtoul(text, NULL, 10);
    int index = parameter->fixed_count ? 0 : index_of(signature, text, strcspn(text, "*] "));
    const char *factor = text + strcspn(text, "*] ");
    if (!parameter->fixed_count)
        parameter->count_factor = *factor == '*' ? (uint8_t)strtoul(factor + 1, NULL, 10) : 1;
    parameter->count_index = (uint8_t)index;
    return index >= 0;
}

static bool read_item(const struct signature *signature, const char *item,
                      struct parameter *parameter)
{
    size_t name_length = strcspn(item, ": ");
    const char *type = item[name_length] == ':' ? item + name_length + 1 : item;
    bool is_new = strncmp(type, "new.", strlen("new.")) == 0;
    type += is_new ? strlen("new.") : 0;
    size_t type_length = strcspn(type, "[ ");
    const char *dot = strncmp(type, "gl", 2) == 0 ? memchr(type, '.', type_length) : NULL;
    const struct type_name *found = find_type(type, dot ? (size_t)(dot + 1 - type) : type_length);
    if (!found || name_length > UINT8_MAX)
        return false;
    bool is_list = type[type_length] == '[';
    *parameter = (struct parameter){
        .type = is_list ? found->list_type : found->type,
        .object_kind = found->object_kind,
        .name = item,
        .name_length = (uint8_t)name_length,
        .flag_set = found->type == TYPE_FLAGS ? found->name + strlen("flags.") : NULL,
        .item_type = found->type,
    };
    if (dot)
        parameter->flag_set = dot + 1;
    if (is_new && parameter->type == TYPE_NUMBERS)
        parameter->type = TYPE_NEW_NAMES;
    else if (is_new)
        parameter->type = is_list ? TYPE_NEW_OBJECTS : TYPE_NEW_OBJECT;
    return !is_list || read_count(signature, type + type_length + 1, parameter);
}

bool signature_read(const char *text, struct signature *signature)
{
    *signature = (struct signature){.result = {.name = "result", .name_length = 6}};
    for (; *(text += strspn(text, " ")); text += strcspn(text, " ")) {
        struct parameter parameter;
        if (!read_item(signature, text, &parameter))
            return false;
        if (strncmp(text, "result:", strlen("result:")) == 0)
            signature->result = parameter;
        else if (signature->count == PARAMETER_LIMIT)
            return false;
        else
            signature->parameters[signature->count++] = parameter;
    }
    return true;
}
