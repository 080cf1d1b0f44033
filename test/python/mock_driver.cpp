// A GPU's driver on the CPU, with a simulated clock. It is compiled against the
// vendor's own header, so each function has its real name and parameters.
//
// A binary is a word that says how its kernel `scale(in, out, n)` behaves. A real
// binary's kernel does no work, and only marks the buffers that start as poison.

#ifdef HIP
#include <hip/hip_runtime_api.h>
#define API(cuda, hip) hip
#else
#include <cuda.h>
#define API(cuda, hip) cuda
#endif

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

using Result = API(CUresult, hipError_t);
using Address = API(CUdeviceptr, hipDeviceptr_t);
using Device = API(CUdevice, hipDevice_t);
using Module = API(CUmodule, hipModule_t);
using Function = API(CUfunction, hipFunction_t);
using Stream = API(CUstream, hipStream_t);
using Event = API(CUevent, hipEvent_t);
using Attribute = API(CUfunction_attribute, hipFunction_attribute);
#define ATTRIBUTE(name) API(CU_FUNC_ATTRIBUTE_##name, HIP_FUNC_ATTRIBUTE_##name)

namespace {
const Result Success = API(CUDA_SUCCESS, hipSuccess);
const Result Invalid = API(CUDA_ERROR_INVALID_VALUE, hipErrorInvalidValue);
const Result Fault = API(CUDA_ERROR_ILLEGAL_ADDRESS, hipErrorIllegalAddress);
const size_t Guard = 1 << 16, Flush = 1 << 27;

struct Kernel {
  std::string Word;
  float Factor = 0;
  unsigned SharedLimit = API(48 << 10, 64 << 10);
};

std::map<char *, size_t> Allocations;
Result Sticky = Success;
double Clock = 0;
bool IsWarm = false;
int Launches = 0, QueuedFlushes = 0;

bool isAllocated(Address Start, size_t Size) {
  auto After = Allocations.upper_bound((char *)Start);
  return After != Allocations.begin() &&
         (char *)Start + Size <= (--After)->first + After->second;
}

Result copy(void *To, const void *From, size_t Size, bool IsValid) {
  if (IsValid)
    memcpy(To, From, Size);
  return IsValid ? Sticky : Invalid;
}

void scale(const Kernel &K, float *In, float *Out, int N) {
  const std::string &Word = K.Word;
  for (int I = 0; I < N && Word != "idle"; I++)
    Out[Word == "reversed" ? N - 1 - I : I] = K.Factor * In[I];
  if (Word == "wrong")
    Out[N - 1] = 7;
  if (Word == "unsteady")
    Out[0] = Launches;
  if (Word == "clobbers")
    In[0] += 1;
  if (Word == "overruns")
    Out[N] = 0;
  if (Word == "faults")
    Sticky = Fault;
  if (Word == "crashes")
    _exit(9);
  if (Word == "hangs")
    pause();
}
} // namespace

extern "C" {
Result API(cuInit, hipInit)(unsigned) {
  return getenv("MOCK_NO_DEVICE") ? Invalid : Success;
}
Result API(cuDeviceGet, hipDeviceGet)(Device *D, int Ordinal) {
  *D = Ordinal;
  return Success;
}
Result API(cuDeviceGetName, hipDeviceGetName)(char *Name, int Size, Device) {
  snprintf(Name, Size, "Mock GPU");
  return Success;
}
Result API(cuGetErrorName, hipDrvGetErrorName)(Result R, const char **Name) {
  *Name = R == Fault ? "ILLEGAL_ADDRESS" : "INVALID_VALUE";
  return Success;
}

#ifdef HIP
Result hipGetDeviceProperties(hipDeviceProp_t *Properties, int) {
  *Properties = {};
  strcpy(Properties->gcnArchName, "gfx942:sramecc+:xnack-");
  return Success;
}
#else
Result cuDevicePrimaryCtxRetain(CUcontext *Context, Device) {
  *Context = (CUcontext)&Clock;
  return Success;
}
Result cuCtxSetCurrent(CUcontext Context) {
  return Context == (CUcontext)&Clock ? Success : Invalid;
}
Result cuDeviceGetAttribute(int *Value, CUdevice_attribute Which, Device) {
  const std::map<int, int> Values = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
      {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 1024}};
  *Value = Values.at(Which);
  return Success;
}
Result cuFuncSetAttribute(Function F, Attribute Which, int Value) {
  ((Kernel *)F)->SharedLimit = Value;
  bool IsLimit = Which == ATTRIBUTE(MAX_DYNAMIC_SHARED_SIZE_BYTES);
  return IsLimit && Value <= 227 << 10 ? Success : Invalid;
}
#endif

Result API(cuMemAlloc, hipMalloc)(Address *Start, size_t Size) {
  int Flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void *Memory = mmap(nullptr, Size, PROT_READ | PROT_WRITE, Flags, -1, 0);
  Allocations[(char *)Memory] = Size;
  *Start = (Address)Memory;
  return Memory == MAP_FAILED ? Invalid : Sticky;
}
Result API(cuMemcpyHtoD, hipMemcpyHtoD)(Address To, const void *From,
                                        size_t Size) {
  return copy((void *)To, From, Size, isAllocated(To, Size));
}
Result API(cuMemcpyDtoH, hipMemcpyDtoH)(void *To, Address From, size_t Size) {
  return copy(To, (void *)From, Size, isAllocated(From, Size));
}
Result API(cuMemcpyDtoDAsync, hipMemcpyDtoDAsync)(Address To, Address From,
                                                  size_t Size, Stream S) {
  Clock += 100;
  bool IsValid = !S && isAllocated(To, Size) && isAllocated(From, Size);
  return copy((void *)To, (void *)From, Size, IsValid);
}
Result API(cuMemsetD8Async, hipMemsetD8Async)(Address To, unsigned char Byte,
                                              size_t Size, Stream S) {
  if (S || !isAllocated(To, Size))
    return Invalid;
  Clock += 100;
  if (Size < Flush)
    memset((void *)To, Byte, Size);
  else
    IsWarm = false, QueuedFlushes++;
  return Sticky;
}

Result API(cuModuleLoadData, hipModuleLoadData)(Module *M, const void *Image) {
  *M = (Module) new Kernel{(const char *)Image};
  return Sticky;
}
Result API(cuModuleGetGlobal, hipModuleGetGlobal)(Address *Start, size_t *Size,
                                                  Module M, const char *Name) {
  if (strcmp(Name, "factor"))
    return API(cuMemAlloc, hipMalloc)(Start, *Size = Guard);
  char *Factor = (char *)&((Kernel *)M)->Factor;
  *Start = (Address)Factor;
  Allocations[Factor] = *Size = sizeof(float);
  return Sticky;
}
Result API(cuModuleGetFunction, hipModuleGetFunction)(Function *F, Module M,
                                                      const char *Name) {
  *F = (Function)M;
  return *Name ? Sticky : Invalid;
}
Result API(cuFuncGetAttribute, hipFuncGetAttribute)(int *Value, Attribute Which,
                                                    Function) {
  const std::map<int, int> Values = {{ATTRIBUTE(NUM_REGS), 32},
                                     {ATTRIBUTE(LOCAL_SIZE_BYTES), 8},
                                     {ATTRIBUTE(SHARED_SIZE_BYTES), 100}};
  *Value = Values.at(Which);
  return Sticky;
}

Result API(cuLaunchKernel,
           hipModuleLaunchKernel)(Function F, unsigned GX, unsigned GY,
                                  unsigned GZ, unsigned BX, unsigned BY,
                                  unsigned BZ, unsigned Shared, Stream S,
                                  void **Arguments, void **Extra) {
  const Kernel &K = *(Kernel *)F;
  if (S || Extra || Shared > K.SharedLimit || BX * BY * BZ > 1024 ||
      GY > 65535 || GZ > 65535)
    return Invalid;
  if (K.Word[0] == '\x7f') {
    for (auto [Start, Size] : Allocations)
      if (Size > 2 * Guard && *(long *)(Start + Guard) == -1)
        Start[Guard + 1] = Start[Guard + 3] = Start[Guard + 7] = 0;
  } else {
    float *In = *(float **)Arguments[0], *Out = *(float **)Arguments[1];
    if (getenv("MOCK_TRACE"))
      fprintf(stderr, "%s %u,%u,%u %u,%u,%u %u %d %g\n", K.Word.c_str(), GX, GY,
              GZ, BX, BY, BZ, Shared, *(int *)Arguments[3], Out[0]);
    scale(K, In, Out, *(int *)Arguments[2]);
  }
  // Memory adds the same time to every kernel.
  Clock += (K.Word == "quick" ? 0.125 : 0.25) + (IsWarm ? 0 : 0.25);
  IsWarm = true, Launches++;
  return Success;
}
Result API(cuCtxSynchronize, hipDeviceSynchronize)() {
  QueuedFlushes = 0;
  return Sticky;
}

Result API(cuEventCreate, hipEventCreateWithFlags)(Event *E, unsigned Flags) {
  *E = (Event) new double(NAN);
  return Flags == API(CU_EVENT_DEFAULT, hipEventDisableSystemFence) ? Sticky
                                                                    : Invalid;
}
Result API(cuEventRecord, hipEventRecord)(Event E, Stream S) {
  *(double *)E = Clock;
  return S ? Invalid : Sticky;
}
// The host is ahead of the GPU only behind enough flushes.
Result API(cuEventQuery, hipEventQuery)(Event) {
  const char *Needed = getenv("MOCK_LEAD");
  bool IsAhead = QueuedFlushes >= (Needed ? atoi(Needed) : 1);
  return IsAhead ? API(CUDA_ERROR_NOT_READY, hipErrorNotReady) : Success;
}
Result API(cuEventElapsedTime, hipEventElapsedTime)(float *Time, Event Start,
                                                    Event End) {
  *Time = *(double *)End - *(double *)Start;
  return QueuedFlushes ? Invalid : Sticky;
}
}
