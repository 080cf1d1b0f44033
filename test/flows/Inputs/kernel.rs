//! A kernel that needs no `core`, which a stable toolchain does not have for GPUs.

#![feature(no_core, lang_items, intrinsics, rustc_attrs)]
#![feature(abi_gpu_kernel, abi_unadjusted, link_llvm_intrinsics)]
#![no_core]
#![allow(internal_features, dead_code)]

#[lang = "pointee_sized"]
trait PointeeSized {}
#[lang = "meta_sized"]
trait MetaSized: PointeeSized {}
#[lang = "sized"]
trait Sized: MetaSized {}
#[lang = "copy"]
trait Copy {}
impl Copy for usize {}
impl Copy for u32 {}
impl<T> Copy for *mut T {}

#[lang = "bitxor"]
trait BitXor<R = Self> {
    type Output;
    fn bitxor(self, other: R) -> Self::Output;
}

impl BitXor for usize {
    type Output = usize;
    fn bitxor(self, other: usize) -> usize {
        self ^ other
    }
}

#[rustc_intrinsic]
unsafe fn offset<P, D>(pointer: P, by: D) -> P;
#[rustc_intrinsic]
fn wrapping_add<T: Copy>(a: T, b: T) -> T;

unsafe extern "unadjusted" {
    #[link_name = "llvm.amdgcn.workitem.id.x"]
    fn thread() -> u32;
}

#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn swizzle(data: *mut u32) {
    unsafe {
        let lane = thread() as u8 as usize;
        let low = wrapping_add(*offset(data, lane ^ 48), *offset(data, lane ^ 304));
        let high = wrapping_add(*offset(data, lane ^ 560), *offset(data, lane ^ 816));
        *offset(data, lane) = wrapping_add(low, high);
    }
}
