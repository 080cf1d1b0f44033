; RUN: %opt -passes=sink-gep-const-offset -S %s | FileCheck %s
; RUN: %opt -passes=sink-gep-const-offset,sink-gep-const-offset -S %s | FileCheck %s

; Locations, metadata and debug records follow a GEP. The record of a deleted one is salvaged.
; LLVM 19 and later turn these calls into records as they read them.

; CHECK-LABEL: @described(
; CHECK-NEXT: dbg{{[_.]}}value({{(metadata )?}}ptr %p, {{(metadata )?}}![[VAR:[0-9]+]], {{(metadata )?}}!DIExpression(DW_OP_plus_uconst, 1024, DW_OP_stack_value)
; CHECK-NEXT: %x.base = getelementptr half, ptr %p, i64 %a, !dbg ![[LINE:[0-9]+]], !note ![[NOTE:[0-9]+]]
; CHECK-NEXT: %x = getelementptr half, ptr %x.base, i64 512, !dbg ![[LINE]], !note ![[NOTE]]
; CHECK-NEXT: dbg{{[_.]}}value({{(metadata )?}}ptr %x, {{(metadata )?}}![[VAR]], {{(metadata )?}}!DIExpression()
; CHECK: ![[LINE]] = !DILocation(line: 3,
define ptr @described(ptr %p, i64 %a) !dbg !3 {
  %c = getelementptr half, ptr %p, i64 512, !dbg !DILocation(line: 2, scope: !3)
  call void @llvm.dbg.value(metadata ptr %c, metadata !4, metadata !DIExpression()), !dbg !DILocation(line: 2, scope: !3)
  %x = getelementptr half, ptr %c, i64 %a, !dbg !DILocation(line: 3, scope: !3), !note !{!"kept"}
  call void @llvm.dbg.value(metadata ptr %x, metadata !4, metadata !DIExpression()), !dbg !DILocation(line: 3, scope: !3)
  ret ptr %x
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "described", file: !1, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "cursor", scope: !3)
