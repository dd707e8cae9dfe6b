// Prints "cpu" or "other" for the device that set_up takes, and then its platform's name.
#include "support.h"

int main(void)
{
    struct setup setup = set_up(0);
    cl_device_type type;
    char name[256];
    CHECK(clGetDeviceInfo(setup.device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    CHECK(clGetPlatformInfo(setup.platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    printf("%s %s\n", type & CL_DEVICE_TYPE_CPU ? "cpu" : "other", name);
    return 0;
}
