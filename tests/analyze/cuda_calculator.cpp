// For each line of MAJOR MINOR GROUP_SIZE REGISTERS LOCAL_BYTES, the warps that CUDA's occupancy
// calculator lets an SM hold. The limits are those of the CUDA programming guide's table.
#include <cstdio>
#include <cuda_occupancy.h>

int main()
{
    cudaOccDeviceProp device;
    cudaOccFuncAttributes kernel;
    for (int size; scanf("%d %d %d %d %zu", &device.computeMajor, &device.computeMinor, &size,
                         &kernel.numRegs, &kernel.sharedSizeBytes) == 5;) {
        int version = 10 * device.computeMajor + device.computeMinor;
        bool is_large = version == 80 || version == 90 || version == 100;
        device.maxThreadsPerMultiprocessor = version == 75 ? 1024 : is_large ? 2048 : 1536;
        device.sharedMemPerMultiprocessor =
            1024 * (version == 75 ? 64 : version == 80 ? 164 : is_large ? 228 : 100);
        device.reservedSharedMemPerBlock = version == 75 ? 0 : 1024;
        device.sharedMemPerBlock = device.sharedMemPerBlockOptin =
            device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
        device.maxThreadsPerBlock = kernel.maxThreadsPerBlock = 1024;
        device.regsPerBlock = device.regsPerMultiprocessor = 65536;
        device.warpSize = 32;
        device.numSms = 1;
        cudaOccDeviceState state;
        cudaOccResult result;
        if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, size, 0))
            return 1;
        printf("%d\n", result.activeBlocksPerMultiprocessor * ((size + 31) / 32));
    }
}
