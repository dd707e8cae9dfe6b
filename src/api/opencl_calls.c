#include "api/calls.h"

#include "api/opencl.h"
#include "base/macros.h"

#include <string.h>

#define CORE(name, ...)                                                                            \
    {                                                                                              \
#name, offsetof(cl_icd_dispatch, name) / sizeof(void *), __VA_ARGS__                       \
    }
#define EXTENSION(name, ...)                                                                       \
    {                                                                                              \
#name, NO_SLOT, __VA_ARGS__                                                                \
    }

#define STATUS " result:status"
#define MAKES(kind) " errcode_ret:status result:new." #kind
#define ANSWER " param_value_size:size param_value:given param_value_size_ret:unused" STATUS
#define INFO " param_name:enum" ANSWER
#define CALLBACK " pfn_notify:given user_data:unused"
#define DEVICES " num_devices:uint device_list:device[num_devices]"
#define QUEUE "command_queue:queue"
#define WAITS                                                                                      \
    " num_events_in_wait_list:uint event_wait_list:event[num_events_in_wait_list] event:new.event"
#define ENQUEUES(kind) WAITS STATUS, DUTY_ENQUEUE, KIND_##kind
#define MAPS WAITS " errcode_ret:status result:address", DUTY_ENQUEUE, KIND_MAP
#define MEMORY "context flags:flags.mem"
#define MEMORY_WITH_PROPERTIES "context properties flags:flags.mem"
#define SHARED QUEUE " num_objects:uint mem_objects:memory[num_objects]"
#define BUFFER_RECTANGLE                                                                           \
    " buffer_origin:size[3] host_origin:size[3] region:size[3] buffer_row_pitch:size"              \
    " buffer_slice_pitch:size host_row_pitch:size host_slice_pitch:size ptr:address"
#define GL_TEXTURE MEMORY " target:uint miplevel:int texture:uint" MAKES(memory)
#define SUB_DEVICES                                                                                \
    "in_device:device properties:given num_devices:uint out_devices:new.device[num_devices]"       \
    " num_devices_ret:unused" STATUS
#define SUB_GROUP_INFO " param_name:enum input_value_size:size input_value:given" ANSWER
#define SVM_FREE                                                                                   \
    QUEUE " num_svm_pointers:uint svm_pointers:svm[num_svm_pointers] pfn_free_func:given"          \
          " user_data:unused" ENQUEUES(FREE)
#define SVM_COPY QUEUE " blocking_copy:bool dst_ptr:svm src_ptr:svm size" ENQUEUES(COPY)
#define SVM_FILL QUEUE " svm_ptr:svm pattern:unused pattern_size:size size" ENQUEUES(FILL)
#define SVM_MAP QUEUE " blocking_map:bool flags:flags.map svm_ptr:svm size" ENQUEUES(MAP)
#define USM_ALLOCATION " properties size alignment:uint" MAKES(svm)
#define SEMAPHORES                                                                                 \
    QUEUE " num_sema_objects:uint sema_objects:semaphore[num_sema_objects]"                        \
          " sema_payload_list:given" ENQUEUES(SEMAPHORE)

// clang-format off
const struct api_call opencl_calls[] = {
    // Platforms, devices and contexts
    CORE(clGetPlatformIDs,
         "num_entries:uint platforms:new.platform[num_entries] num_platforms:unused" STATUS),
    CORE(clGetPlatformInfo, "platform" INFO),
    CORE(clGetDeviceIDs, "platform device_type:flags.device num_entries:uint"
         " devices:new.device[num_entries] num_devices:unused" STATUS),
    CORE(clGetDeviceInfo, "device" INFO),
    CORE(clCreateSubDevices, SUB_DEVICES),
    CORE(clRetainDevice, "device" STATUS, DUTY_RETAIN),
    CORE(clReleaseDevice, "device" STATUS, DUTY_RELEASE),
    CORE(clCreateSubDevicesEXT, SUB_DEVICES),
    CORE(clRetainDeviceEXT, "device" STATUS, DUTY_RETAIN),
    CORE(clReleaseDeviceEXT, "device" STATUS, DUTY_RELEASE),
    CORE(clGetDeviceAndHostTimer, "device device_timestamp:unused host_timestamp:unused" STATUS),
    CORE(clGetHostTimer, "device host_timestamp:unused" STATUS),
    CORE(clCreateContext,
         "properties num_devices:uint devices:device[num_devices]" CALLBACK MAKES(context)),
    CORE(clCreateContextFromType, "properties device_type:flags.device" CALLBACK MAKES(context)),
    CORE(clRetainContext, "context" STATUS, DUTY_RETAIN),
    CORE(clReleaseContext, "context" STATUS, DUTY_RELEASE),
    CORE(clGetContextInfo, "context" INFO, DUTY_QUERY),
    CORE(clSetContextDestructorCallback, "context" CALLBACK STATUS, DUTY_SET_DESTRUCTOR),
    CORE(clGetExtensionFunctionAddress, "func_name:text result:address", DUTY_LOOK_UP),
    CORE(clGetExtensionFunctionAddressForPlatform, "platform func_name:text result:address",
         DUTY_LOOK_UP),
    EXTENSION(clTerminateContextKHR, "context" STATUS),
    EXTENSION(clGetICDLoaderInfoOCLICD, "param_name:uint" ANSWER),

    // Queues
    CORE(clCreateCommandQueue, "context device properties:flags.queue" MAKES(queue),
         DUTY_CREATE_QUEUE),
    CORE(clCreateCommandQueueWithProperties, "context device properties" MAKES(queue),
         DUTY_CREATE_QUEUE),
    EXTENSION(clCreateCommandQueueWithPropertiesKHR, "context device properties" MAKES(queue),
              DUTY_CREATE_QUEUE),
    CORE(clRetainCommandQueue, QUEUE STATUS, DUTY_RETAIN),
    CORE(clReleaseCommandQueue, QUEUE STATUS, DUTY_RELEASE),
    CORE(clGetCommandQueueInfo, QUEUE INFO, DUTY_QUERY_QUEUE),
    CORE(clSetCommandQueueProperty,
         QUEUE " properties:flags.queue enable:bool old_properties:unused" STATUS,
         DUTY_SET_QUEUE_PROPERTY),
    CORE(clSetDefaultDeviceCommandQueue, "context device " QUEUE STATUS),
    CORE(clFlush, QUEUE STATUS),
    CORE(clFinish, QUEUE STATUS, DUTY_FINISH),

    // Memory
    CORE(clCreateBuffer, MEMORY " size host_ptr:address" MAKES(memory)),
    CORE(clCreateBufferWithProperties,
         MEMORY_WITH_PROPERTIES " size host_ptr:address" MAKES(memory)),
    EXTENSION(clCreateBufferWithPropertiesINTEL,
              MEMORY_WITH_PROPERTIES " size host_ptr:address" MAKES(memory)),
    EXTENSION(clCreateBufferNV, MEMORY " flags_NV:size size host_ptr:address" MAKES(memory)),
    CORE(clCreateSubBuffer, "buffer:memory flags:flags.mem buffer_create_type:enum"
         " buffer_create_info:size[2]" MAKES(memory)),
    CORE(clCreateImage,
         MEMORY " image_format:enum[2] image_desc:image host_ptr:address" MAKES(memory)),
    CORE(clCreateImageWithProperties, MEMORY_WITH_PROPERTIES
         " image_format:enum[2] image_desc:image host_ptr:address" MAKES(memory)),
    CORE(clCreateImage2D, MEMORY " image_format:enum[2] image_width:size image_height:size"
         " image_row_pitch:size host_ptr:address" MAKES(memory)),
    CORE(clCreateImage3D, MEMORY " image_format:enum[2] image_width:size image_height:size"
         " image_depth:size image_row_pitch:size image_slice_pitch:size host_ptr:address"
         MAKES(memory)),
    CORE(clCreatePipe,
         MEMORY " pipe_packet_size:uint pipe_max_packets:uint properties" MAKES(memory)),
    CORE(clRetainMemObject, "memobj:memory" STATUS, DUTY_RETAIN),
    CORE(clReleaseMemObject, "memobj:memory" STATUS, DUTY_RELEASE),
    CORE(clGetSupportedImageFormats, MEMORY " image_type:enum num_entries:uint"
         " image_formats:given num_image_formats:unused" STATUS),
    CORE(clGetMemObjectInfo, "memobj:memory" INFO, DUTY_QUERY),
    CORE(clGetImageInfo, "image:memory" INFO),
    CORE(clGetPipeInfo, "pipe:memory" INFO),
    CORE(clSetMemObjectDestructorCallback, "memobj:memory" CALLBACK STATUS, DUTY_SET_DESTRUCTOR),
    CORE(clSVMAlloc, MEMORY " size alignment:uint result:new.svm"),
    CORE(clSVMFree, "context svm_pointer:svm", DUTY_RELEASE),
    CORE(clCreateSampler,
         "context normalized_coords:bool addressing_mode:enum filter_mode:enum" MAKES(sampler)),
    CORE(clCreateSamplerWithProperties, "context sampler_properties:properties" MAKES(sampler)),
    CORE(clRetainSampler, "sampler" STATUS, DUTY_RETAIN),
    CORE(clReleaseSampler, "sampler" STATUS, DUTY_RELEASE),
    CORE(clGetSamplerInfo, "sampler" INFO),

    // Programs
    CORE(clCreateProgramWithSource, "context count:uint strings:given lengths:given" MAKES(program),
         DUTY_CREATE_PROGRAM, .label = "source"),
    CORE(clCreateProgramWithBinary, "context" DEVICES " lengths:size[num_devices] binaries:given"
         " binary_status:unused" MAKES(program), DUTY_CREATE_PROGRAM, .label = "binary"),
    CORE(clCreateProgramWithBuiltInKernels, "context" DEVICES " kernel_names:text" MAKES(program),
         DUTY_CREATE_PROGRAM, .label = "built-in"),
    CORE(clCreateProgramWithIL, "context il:given length:size" MAKES(program), DUTY_CREATE_PROGRAM,
         .label = "il"),
    EXTENSION(clCreateProgramWithILKHR, "context il:given length:size" MAKES(program),
              DUTY_CREATE_PROGRAM, .label = "il"),
    CORE(clRetainProgram, "program" STATUS, DUTY_RETAIN),
    CORE(clReleaseProgram, "program" STATUS, DUTY_RELEASE),
    CORE(clBuildProgram, "program" DEVICES " options:text" CALLBACK STATUS, DUTY_BUILD,
         .label = "build"),
    CORE(clCompileProgram, "program" DEVICES " options:text num_input_headers:uint"
         " input_headers:program[num_input_headers] header_include_names:given" CALLBACK STATUS,
         DUTY_BUILD, .label = "compile"),
    CORE(clLinkProgram, "context" DEVICES " options:text num_input_programs:uint"
         " input_programs:program[num_input_programs]" CALLBACK MAKES(program), DUTY_BUILD,
         .label = "link"),
    CORE(clUnloadCompiler, STATUS),
    CORE(clUnloadPlatformCompiler, "platform" STATUS),
    CORE(clGetProgramInfo, "program" INFO, DUTY_QUERY),
    CORE(clGetProgramBuildInfo, "program device" INFO),
    CORE(clSetProgramReleaseCallback, "program" CALLBACK STATUS, DUTY_SET_DESTRUCTOR),
    CORE(clSetProgramSpecializationConstant,
         "program spec_id:uint spec_size:size spec_value:value[spec_size]" STATUS),

    // Kernels
    CORE(clCreateKernel, "program kernel_name:text" MAKES(kernel)),
    CORE(clCreateKernelsInProgram,
         "program num_kernels:uint kernels:new.kernel[num_kernels] num_kernels_ret:unused" STATUS),
    CORE(clCloneKernel, "source_kernel:kernel" MAKES(kernel)),
    CORE(clRetainKernel, "kernel" STATUS, DUTY_RETAIN),
    CORE(clReleaseKernel, "kernel" STATUS, DUTY_RELEASE),
    CORE(clSetKernelArg, "kernel arg_index:uint arg_size:size arg_value:value[arg_size]" STATUS),
    CORE(clSetKernelArgSVMPointer, "kernel arg_index:uint arg_value:svm" STATUS),
    CORE(clSetKernelExecInfo,
         "kernel param_name:enum param_value_size:size param_value:given" STATUS),
    CORE(clGetKernelInfo, "kernel" INFO, DUTY_QUERY),
    CORE(clGetKernelArgInfo, "kernel arg_indx:uint" INFO),
    CORE(clGetKernelWorkGroupInfo, "kernel device" INFO),
    CORE(clGetKernelSubGroupInfo, "kernel device" SUB_GROUP_INFO),
    CORE(clGetKernelSubGroupInfoKHR, "in_kernel:kernel in_device:device" SUB_GROUP_INFO),
    EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR, QUEUE " kernel work_dim:uint"
              " global_work_offset:size[work_dim] global_work_size:size[work_dim]"
              " suggested_local_work_size:unused" STATUS),

    // Events
    CORE(clWaitForEvents, "num_events:uint event_list:event[num_events]" STATUS, DUTY_WAIT),
    CORE(clGetEventInfo, "event" INFO, DUTY_QUERY_EVENT),
    CORE(clGetEventProfilingInfo, "event" INFO, DUTY_QUERY_PROFILING),
    CORE(clRetainEvent, "event" STATUS, DUTY_RETAIN),
    CORE(clReleaseEvent, "event" STATUS, DUTY_RELEASE),
    CORE(clCreateUserEvent, "context" MAKES(event)),
    CORE(clSetUserEventStatus, "event execution_status:int" STATUS),
    CORE(clSetEventCallback, "event command_exec_callback_type:int" CALLBACK STATUS,
         DUTY_SET_EVENT_CALLBACK),

    // Commands
    CORE(clEnqueueNDRangeKernel, QUEUE " kernel work_dim:uint global_work_offset:size[work_dim]"
         " global_work_size:size[work_dim] local_work_size:size[work_dim]" ENQUEUES(KERNEL)),
    CORE(clEnqueueTask, QUEUE " kernel" ENQUEUES(KERNEL)),
    CORE(clEnqueueNativeKernel, QUEUE " user_func:address args:given cb_args:size"
         " num_mem_objects:uint mem_list:memory[num_mem_objects] args_mem_loc:given"
         ENQUEUES(NATIVE_KERNEL)),
    CORE(clEnqueueReadBuffer,
         QUEUE " buffer:memory blocking_read:bool offset:size size ptr:address" ENQUEUES(READ)),
    CORE(clEnqueueWriteBuffer,
         QUEUE " buffer:memory blocking_write:bool offset:size size ptr:address" ENQUEUES(WRITE)),
    CORE(clEnqueueCopyBuffer, QUEUE " src_buffer:memory dst_buffer:memory src_offset:size"
         " dst_offset:size size" ENQUEUES(COPY)),
    CORE(clEnqueueFillBuffer,
         QUEUE " buffer:memory pattern:unused pattern_size:size offset:size size" ENQUEUES(FILL)),
    CORE(clEnqueueReadBufferRect,
         QUEUE " buffer:memory blocking_read:bool" BUFFER_RECTANGLE ENQUEUES(READ)),
    CORE(clEnqueueWriteBufferRect,
         QUEUE " buffer:memory blocking_write:bool" BUFFER_RECTANGLE ENQUEUES(WRITE)),
    CORE(clEnqueueCopyBufferRect, QUEUE " src_buffer:memory dst_buffer:memory src_origin:size[3]"
         " dst_origin:size[3] region:size[3] src_row_pitch:size src_slice_pitch:size"
         " dst_row_pitch:size dst_slice_pitch:size" ENQUEUES(COPY)),
    CORE(clEnqueueReadImage, QUEUE " image:memory blocking_read:bool origin:size[3] region:size[3]"
         " row_pitch:size slice_pitch:size ptr:address" ENQUEUES(READ)),
    CORE(clEnqueueWriteImage, QUEUE " image:memory blocking_write:bool origin:size[3]"
         " region:size[3] input_row_pitch:size input_slice_pitch:size ptr:address" ENQUEUES(WRITE)),
    CORE(clEnqueueCopyImage, QUEUE " src_image:memory dst_image:memory src_origin:size[3]"
         " dst_origin:size[3] region:size[3]" ENQUEUES(COPY)),
    CORE(clEnqueueFillImage,
         QUEUE " image:memory fill_color:unused origin:size[3] region:size[3]" ENQUEUES(FILL)),
    CORE(clEnqueueCopyImageToBuffer, QUEUE " src_image:memory dst_buffer:memory src_origin:size[3]"
         " region:size[3] dst_offset:size" ENQUEUES(COPY)),
    CORE(clEnqueueCopyBufferToImage, QUEUE " src_buffer:memory dst_image:memory src_offset:size"
         " dst_origin:size[3] region:size[3]" ENQUEUES(COPY)),
    CORE(clEnqueueMapBuffer,
         QUEUE " buffer:memory blocking_map:bool map_flags:flags.map offset:size size" MAPS),
    CORE(clEnqueueMapImage, QUEUE " image:memory blocking_map:bool map_flags:flags.map"
         " origin:size[3] region:size[3] image_row_pitch:unused image_slice_pitch:unused" MAPS),
    CORE(clEnqueueUnmapMemObject, QUEUE " memobj:memory mapped_ptr:address" ENQUEUES(UNMAP)),
    CORE(clEnqueueMigrateMemObjects, QUEUE " num_mem_objects:uint"
         " mem_objects:memory[num_mem_objects] flags:flags.migrate" ENQUEUES(MIGRATE)),
    CORE(clEnqueueMarker, QUEUE " event:new.event" STATUS, DUTY_ENQUEUE, KIND_MARKER),
    CORE(clEnqueueBarrier, QUEUE STATUS, DUTY_ENQUEUE, KIND_BARRIER),
    CORE(clEnqueueWaitForEvents, QUEUE " num_events:uint event_list:event[num_events]" STATUS,
         DUTY_ENQUEUE, KIND_BARRIER),
    CORE(clEnqueueMarkerWithWaitList, QUEUE ENQUEUES(MARKER)),
    CORE(clEnqueueBarrierWithWaitList, QUEUE ENQUEUES(BARRIER)),
    CORE(clEnqueueSVMFree, SVM_FREE),
    CORE(clEnqueueSVMMemcpy, SVM_COPY),
    CORE(clEnqueueSVMMemFill, SVM_FILL),
    CORE(clEnqueueSVMMap, SVM_MAP),
    CORE(clEnqueueSVMUnmap, QUEUE " svm_ptr:svm" ENQUEUES(UNMAP)),
    CORE(clEnqueueSVMMigrateMem, QUEUE " num_svm_pointers:uint svm_pointers:svm[num_svm_pointers]"
         " sizes:size[num_svm_pointers] flags:flags.migrate" ENQUEUES(MIGRATE)),
    EXTENSION(clEnqueueMigrateMemObjectEXT, QUEUE " num_mem_objects:uint"
              " mem_objects:memory[num_mem_objects] flags:flags.migrate" ENQUEUES(MIGRATE)),

    // Sharing with OpenGL, EGL and others
    CORE(clCreateFromGLBuffer, MEMORY " bufobj:uint" MAKES(memory)),
    CORE(clCreateFromGLTexture, GL_TEXTURE),
    CORE(clCreateFromGLTexture2D, GL_TEXTURE),
    CORE(clCreateFromGLTexture3D, GL_TEXTURE),
    CORE(clCreateFromGLRenderbuffer, MEMORY " renderbuffer:uint" MAKES(memory)),
    CORE(clGetGLObjectInfo, "memobj:memory gl_object_type:unused gl_object_name:unused" STATUS),
    CORE(clGetGLTextureInfo, "memobj:memory" INFO),
    CORE(clGetGLContextInfoKHR, "properties" INFO),
    CORE(clEnqueueAcquireGLObjects, SHARED ENQUEUES(ACQUIRE)),
    CORE(clEnqueueReleaseGLObjects, SHARED ENQUEUES(RELEASE)),
    CORE(clCreateEventFromGLsyncKHR, "context sync:address" MAKES(event)),
    CORE(clCreateFromEGLImageKHR, "context egldisplay:address eglimage:address flags:flags.mem"
         " properties" MAKES(memory)),
    CORE(clEnqueueAcquireEGLObjectsKHR, SHARED ENQUEUES(ACQUIRE)),
    CORE(clEnqueueReleaseEGLObjectsKHR, SHARED ENQUEUES(RELEASE)),
    CORE(clCreateEventFromEGLSyncKHR, "context sync:address display:address" MAKES(event)),
    EXTENSION(clCreateFromVA_APIMediaSurfaceINTEL, MEMORY " surface:given plane:uint" MAKES(memory)),
    EXTENSION(clEnqueueAcquireVA_APIMediaSurfacesINTEL, SHARED ENQUEUES(ACQUIRE)),
    EXTENSION(clEnqueueReleaseVA_APIMediaSurfacesINTEL, SHARED ENQUEUES(RELEASE)),
    EXTENSION(clEnqueueAcquireExternalMemObjectsKHR, QUEUE " num_mem_objects:uint"
              " mem_objects:memory[num_mem_objects]" ENQUEUES(ACQUIRE)),
    EXTENSION(clEnqueueReleaseExternalMemObjectsKHR, QUEUE " num_mem_objects:uint"
              " mem_objects:memory[num_mem_objects]" ENQUEUES(RELEASE)),
    EXTENSION(clCreateSemaphoreWithPropertiesKHR, "context sema_props:given" MAKES(semaphore)),
    EXTENSION(clRetainSemaphoreKHR, "sema_object:semaphore" STATUS, DUTY_RETAIN),
    EXTENSION(clReleaseSemaphoreKHR, "sema_object:semaphore" STATUS, DUTY_RELEASE),
    EXTENSION(clGetSemaphoreInfoKHR, "sema_object:semaphore" INFO),
    EXTENSION(clEnqueueWaitSemaphoresKHR, SEMAPHORES),
    EXTENSION(clEnqueueSignalSemaphoresKHR, SEMAPHORES),

    // Command buffers. The clCommand functions are left out: their parameters differ by revision.
    EXTENSION(clCreateCommandBufferKHR,
              "num_queues:uint queues:queue[num_queues] properties" MAKES(command_buffer)),
    EXTENSION(clFinalizeCommandBufferKHR, "command_buffer" STATUS),
    EXTENSION(clRetainCommandBufferKHR, "command_buffer" STATUS, DUTY_RETAIN),
    EXTENSION(clReleaseCommandBufferKHR, "command_buffer" STATUS, DUTY_RELEASE),
    EXTENSION(clGetCommandBufferInfoKHR, "command_buffer" INFO),
    EXTENSION(clEnqueueCommandBufferKHR,
              "num_queues:uint queues:queue[num_queues] command_buffer" ENQUEUES(COMMAND_BUFFER)),

    // Shared memory from Intel and Arm
    EXTENSION(clHostMemAllocINTEL, "context" USM_ALLOCATION),
    EXTENSION(clDeviceMemAllocINTEL, "context device" USM_ALLOCATION),
    EXTENSION(clSharedMemAllocINTEL, "context device" USM_ALLOCATION),
    EXTENSION(clMemFreeINTEL, "context ptr:svm" STATUS, DUTY_RELEASE),
    EXTENSION(clMemBlockingFreeINTEL, "context ptr:svm" STATUS, DUTY_RELEASE),
    EXTENSION(clGetMemAllocInfoINTEL, "context ptr:svm" INFO),
    EXTENSION(clSetKernelArgMemPointerINTEL, "kernel arg_index:uint arg_value:svm" STATUS),
    EXTENSION(clEnqueueMemcpyINTEL,
              QUEUE " blocking:bool dst_ptr:svm src_ptr:svm size" ENQUEUES(COPY)),
    EXTENSION(clEnqueueMemFillINTEL,
              QUEUE " dst_ptr:svm pattern:unused pattern_size:size size" ENQUEUES(FILL)),
    EXTENSION(clEnqueueMemsetINTEL, QUEUE " dst_ptr:svm value:unused size" ENQUEUES(FILL)),
    EXTENSION(clEnqueueMigrateMemINTEL,
              QUEUE " ptr:svm size flags:flags.migrate" ENQUEUES(MIGRATE)),
    EXTENSION(clEnqueueMemAdviseINTEL, QUEUE " ptr:svm size advice:uint" ENQUEUES(OTHER)),
    EXTENSION(clSVMAllocARM, MEMORY " size alignment:uint result:new.svm"),
    EXTENSION(clSVMFreeARM, "context svm_pointer:svm", DUTY_RELEASE),
    EXTENSION(clEnqueueSVMFreeARM, SVM_FREE),
    EXTENSION(clEnqueueSVMMemcpyARM, SVM_COPY),
    EXTENSION(clEnqueueSVMMemFillARM, SVM_FILL),
    EXTENSION(clEnqueueSVMMapARM, SVM_MAP),
    EXTENSION(clEnqueueSVMUnmapARM, QUEUE " svm_ptr:svm" ENQUEUES(UNMAP)),
    EXTENSION(clSetKernelArgSVMPointerARM, "kernel arg_index:uint arg_value:svm" STATUS),
};
// clang-format on

const size_t opencl_call_count = LENGTH(opencl_calls);

const struct api_call *opencl_call_named(const char *name)
{
    static const struct api_call with_status = {"", NO_SLOT, "..." STATUS};
    static const struct api_call unknown = {"", NO_SLOT, "..."};
    // By Khronos's conventions, these return a status.
    static const char *const verbs[] = {"clCommand", "clSet", "clRetain", "clRelease", "clUpdate"};
    for (size_t index = 0; index < LENGTH(opencl_calls); index++)
        if (strcmp(opencl_calls[index].name, name) == 0)
            return &opencl_calls[index];
    for (size_t index = 0; index < LENGTH(verbs); index++)
        if (strncmp(name, verbs[index], strlen(verbs[index])) == 0)
            return &with_status;
    return &unknown;
}
