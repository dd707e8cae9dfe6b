// The same kernels as CUDA, for Nsight Compute, which sees no OpenCL.
#define GLOBAL
#define LOCAL __shared__
#define KERNEL extern "C" __global__
#define ITEM (blockIdx.x * blockDim.x + threadIdx.x)
#define LANE threadIdx.x
#define BARRIER() __syncthreads()

#include "kernels.cl"
#include "launches.h"

int main()
{
    float4 *in, *out;
    cudaMalloc(&in, BUFFER_BYTES);
    cudaMalloc(&out, BUFFER_BYTES);
    cudaMemset(in, 0, BUFFER_BYTES);
#define LAUNCH(name, items) name<<<(items) / GROUP_SIZE, GROUP_SIZE>>>(in, out);
    EACH_LAUNCH(LAUNCH)
    return cudaDeviceSynchronize();
}
