//! Makes functions of two kinds. One is full of sibling accesses: one expression, with different
//! constants. The other is like an ordinary kernel, with its ids, divisions and bounds tests.

mod arrays;
mod checked;
mod choices;
mod expression;
mod index;
mod loops;
mod neighbours;
mod ordinary;
mod statement;
mod strided;
mod wraps;
mod writer;

pub use choices::Choices;
use writer::Type;

use crate::dialect::Dialect;

pub struct Machine {
    header: &'static str,
    processor: &'static str,
    /// Address spaces that can be read and written, with their index widths.
    spaces: &'static [(u32, u32)],
    /// Pairs of spaces that can be cast to each other.
    casts: &'static [(u32, u32)],
    gpu: Option<Gpu>,
    has_buffers: bool,
}

struct Gpu {
    /// The intrinsic that gives a thread's id.
    thread_id: &'static str,
    /// The kernels' calling convention.
    kernel: &'static str,
    /// Instructions that define `%block`, `%threads` and `%blocks`.
    launch: &'static str,
    /// Attributes that bound the size of a block.
    bounds: [&'static str; 3],
    /// The address space of a struct that is passed to a kernel, and its attribute.
    structs: (u32, &'static str),
    stack: u32,
    /// An instruction that waits for other threads.
    barrier: &'static str,
}

const AMDGPU: Machine = Machine {
    header: "target triple = \"amdgcn-amd-amdhsa\"",
    processor: "gfx942",
    spaces: &[(1, 64), (3, 32), (0, 64), (5, 32), (1, 64), (7, 32)],
    casts: &[(0, 1), (0, 3), (0, 5)],
    gpu: Some(Gpu {
        thread_id: "llvm.amdgcn.workitem.id.x",
        kernel: "amdgpu_kernel",
        launch: "  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %blocks = load i32, ptr addrspace(4) %implicit, align 4
  %size = getelementptr inbounds i8, ptr addrspace(4) %implicit, i64 12
  %short = load i16, ptr addrspace(4) %size, align 4, !range !{i16 1, i16 1025}, !noundef !{}
  %threads = zext i16 %short to i32
",
        bounds: [
            "",
            r#""amdgpu-flat-work-group-size"="1,256""#,
            r#""amdgpu-flat-work-group-size"="64,64""#,
        ],
        structs: (4, "byref"),
        stack: 5,
        barrier: "call void @llvm.amdgcn.s.barrier()",
    }),
    has_buffers: true,
};

pub static MACHINES: [Machine; 5] = [
    AMDGPU,
    Machine {
        header: "target triple = \"nvptx64-nvidia-cuda\"\n\
                 target datalayout = \"e-p3:32:32-p5:32:32-p6:32:32-i64:64-i128:128-v16:16-v32:32-n16:32:64\"",
        processor: "sm_90",
        spaces: &[(1, 64), (3, 32), (0, 64)],
        casts: &[(0, 1), (0, 3)],
        gpu: Some(Gpu {
            thread_id: "llvm.nvvm.read.ptx.sreg.tid.x",
            kernel: "ptx_kernel",
            launch: "  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %blocks = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  %threads = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
",
            bounds: ["", r#""nvvm.maxntid"="64,4""#, r#""nvvm.reqntid"="64,2""#],
            structs: (0, "byval"),
            stack: 0,
            barrier: "call void @llvm.nvvm.bar.warp.sync(i32 -1)",
        }),
        has_buffers: false,
    },
    Machine {
        header: "target datalayout = \"e-p:64:64-p1:16:16-p2:32:32-p3:128:128-p4:64:64:64:32-p5:48:64-p6:64:64:64:24\"",
        processor: "",
        spaces: &[(1, 16), (0, 64), (2, 32), (3, 128), (4, 32), (5, 48), (6, 24)],
        casts: &[(0, 2), (1, 2)],
        gpu: None,
        has_buffers: false,
    },
    Machine { processor: "gfx1200", ..AMDGPU },
    // It multiplies 24 bits sooner than 32.
    Machine { processor: "gfx900", ..AMDGPU },
];

impl Machine {
    fn pointer(&self, space: u32) -> Type {
        let width = self.spaces.iter().find(|known| known.0 == space).expect("one of its spaces").1;
        Type { width, space: Some(space) }
    }

    /// LLVM declares the intrinsics itself.
    pub fn module(&self, dialect: Dialect, functions: &mut [Choices]) -> String {
        let mut text = format!("{}\n\n", self.header);
        text += "@shared = external addrspace(3) global [4096 x i8], align 4\n";
        text += "@table = internal addrspace(3) global [4096 x i8] poison, align 4\n";
        text += "@sizes = external addrspace(4) constant [4 x i64], align 8\n";
        text += "declare void @use(...)\ndeclare void @__kmpc_loop(ptr)\n";
        let mut calls = String::new();
        for (number, choices) in functions.iter_mut().enumerate() {
            let (function, is_callback) = statement::function(self, choices, number);
            text += &function;
            if is_callback {
                calls += &format!("  call void @__kmpc_loop(ptr @f{number})\n");
            }
            choices.finish();
        }
        // It is last, since functions are known by their positions.
        if !calls.is_empty() {
            text += &format!("\ndefine void @launch() {{\n{calls}  ret void\n}}\n");
        }
        dialect.respell(&text)
    }
}
