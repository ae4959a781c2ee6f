// A PyTorch extension, written as for the vendor's torch_npu.
#include <torch/library.h>

#include "aclrtlaunch_twice.h"
#include "kernel_tiling/kernel_tiling.h"
#include "third_party/acl/inc/acl/acl_rt.h"
#include "torch_npu/csrc/core/npu/NPUEvent.h"
#include "torch_npu/csrc/core/npu/NPUGuard.h"
#include "torch_npu/csrc/framework/utils/OpAdapter.h"

namespace {

using at_npu::native::OpCommand;

// A host gets the tiling structs, and may still use the names that are macros to a kernel.
static_assert(sizeof(TCubeTiling) > 0 && sizeof(SoftMaxTiling) > 0);
enum class DataType { DT_FLOAT, DT_FLOAT16 };

void TwiceInto(const at::Tensor& x, const at::Tensor& y, int64_t count, bool waits) {
  TORCH_CHECK(torch_npu::utils::is_npu(x) && torch_npu::utils::is_npu(y), "not on the device");
  const c10_npu::OptionalNPUGuard guard(x.device());
  const aclrtStream stream = c10_npu::getCurrentNPUStream().stream(false);
  OpCommand::RunOpApi("twice", [=] {
    return ACLRT_LAUNCH_KERNEL(twice)(1, stream, x.data_ptr(), y.data_ptr(), count, waits);
  });
}

at::Tensor Twice(const at::Tensor& x) {
  static const at::Tensor outlives_python = at::empty(1, x.options());
  const at::Tensor y = at_npu::native::empty_with_format(x.sizes(), x.options(), ACL_FORMAT_ND);
  TwiceInto(x, y, x.numel(), /*waits=*/true);
  return y;
}

at::Tensor TwiceOnSideStream(const at::Tensor& x, bool rejoins) {
  const c10_npu::NPUStream main = c10_npu::getCurrentNPUStream();
  const c10_npu::NPUStream side = c10_npu::getNPUStreamFromPool();
  c10_npu::NPUEvent ready;
  c10_npu::NPUEvent done;
  ready.record(main);
  ready.block(side);
  const c10_npu::NPUStreamGuard guard(side);
  const at::Tensor y = Twice(x);
  done.record();
  if (rejoins) done.block(main);
  return y;
}

void RunVendorsOperator(const at::Tensor& x) {
  OpCommand().Name("FusedThing").Input(x).Output(x).Attr("axis", 1).Run();
}

void RunFailingHandler(const at::Tensor& /*x*/) {
  OpCommand().Name("failing").SetCustomHandler([] { return 7; }).Run();
}

}  // namespace

TORCH_LIBRARY(sample, library) {
  library.def("twice(Tensor x) -> Tensor");
  library.def("twice_into(Tensor x, Tensor(a!) y, int count, bool waits=True) -> ()");
  library.def("twice_on_side_stream(Tensor x, bool rejoins) -> Tensor");
  library.def("vendors_operator(Tensor x) -> ()");
  library.def("failing_handler(Tensor x) -> ()");
}

TORCH_LIBRARY_IMPL(sample, PrivateUse1, library) {
  library.impl("twice", Twice);
  library.impl("twice_into", TwiceInto);
  library.impl("twice_on_side_stream", TwiceOnSideStream);
  library.impl("vendors_operator", RunVendorsOperator);
  library.impl("failing_handler", RunFailingHandler);
}
