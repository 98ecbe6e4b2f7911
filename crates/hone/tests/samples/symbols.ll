; Symbols that are hard to spread over several objects. Calling @entry prints the numbers from 1 to 17.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".macro twelve register"
module asm "movl $12, \\register"
module asm ".endm"
module asm ".text"
module asm "local_label: jmp named_by_assembly.7"

%pair = type { i32, i32 }

$pair = comdat any
$keyed = comdat any

@format = private unnamed_addr constant [4 x i8] c"%d\0A\00"
@text = private unnamed_addr constant [9 x i8] c"12345678\00"
@counter = internal global i32 3
@exported = dso_local global i32 5
@per_thread = internal thread_local global i32 6
@keyed = linkonce_odr global i32 0, comdat
@in_comdat = internal global i32 7, comdat($pair)
@0 = private constant i32 9
@relative = private unnamed_addr constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @0 to i64), i64 ptrtoint (ptr @relative to i64)) to i32)]
@labels = internal constant [1 x ptr] [ptr blockaddress(@jump, %target)]
@first_entry = internal constant i32 15, section "entries"
@second_entry = internal constant i32 16, section "entries"
@note = internal constant i32 0, section "notes", !associated !{ptr @show}
@__start_entries = external hidden constant [2 x i32]
@tentative = common global i32 0

@llvm.used = appending global [3 x ptr] [ptr @second_entry, ptr @first_entry, ptr @named_by_assembly.7], section "llvm.metadata"
@llvm.compiler.used = appending global [2 x ptr] [ptr @note, ptr @bump], section "llvm.metadata"
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @construct.2, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @construct.1, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @construct_keyed, ptr @keyed }]

@other_name = internal alias i32 (), ptr @eleven
@chosen = ifunc i32 (), ptr @resolve

declare i32 @printf(ptr, ...)
declare i32 @local_label()
declare extern_weak void @absent()
declare ptr @llvm.load.relative.i32(ptr, i32)

define internal void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define internal void @construct.1() {
  call i32 (ptr, ...) @printf(ptr @format, i32 2)
  ret void
}

define internal void @construct.2() {
  call void @show(i32 1)
  ret void
}

define internal void @construct_keyed() comdat($keyed) {
  store i32 3, ptr @keyed
  ret void
}

define internal void @bump() {
  store i32 4, ptr @counter
  ret void
}

define dso_local void @read_variables() {
  %counter = load i32, ptr @counter
  call void @show(i32 %counter)
  %exported = load i32, ptr @exported
  call void @show(i32 %exported)
  %address = call ptr @llvm.threadlocal.address(ptr @per_thread)
  %own = load i32, ptr %address
  call void @show(i32 %own)
  store i32 17, ptr @tentative
  ret void
}

define linkonce_odr %pair @pair(%pair %in) comdat {
  %seven = load i32, ptr @in_comdat
  %out = insertvalue %pair %in, i32 %seven, 0
  ret %pair %out
}

define internal i32 @distance(ptr %start) {
  %from = ptrtoint ptr %start to i32
  %length = sub i32 ptrtoint (ptr getelementptr (i8, ptr @text, i64 8) to i32), %from
  ret i32 %length
}

define internal i32 @jump(ptr %label) {
  indirectbr ptr %label, [label %target]
target:
  ret i32 10
}

define private i32 @eleven() {
  ret i32 11
}

define internal i32 @with_macro() {
  %twelve = call i32 asm "twelve $0", "=r"()
  ret i32 %twelve
}

define internal i32 @named_by_assembly.7() {
  ret i32 13
}

define internal i32 @through_label() {
  %thirteen = call i32 @local_label()
  ret i32 %thirteen
}

define linkonce i32 @fourteen() {
  ret i32 14
}

define internal ptr @resolve() {
  ret ptr @direct
}

define internal i32 @direct() {
  %fourteen = call i32 @fourteen()
  ret i32 %fourteen
}

define available_externally i32 @abs(i32 %x) {
  ret i32 -1
}

define void @entry() {
  %keyed = load i32, ptr @keyed
  call void @show(i32 %keyed)
  call void @bump()
  store i32 5, ptr @exported
  %address = call ptr @llvm.threadlocal.address(ptr @per_thread)
  store i32 6, ptr %address
  call void @read_variables()
  %pair = call %pair @pair(%pair zeroinitializer)
  %seven = extractvalue %pair %pair, 0
  call void @show(i32 %seven)
  %eight = call i32 @distance(ptr @text)
  call void @show(i32 %eight)
  %far = call ptr @llvm.load.relative.i32(ptr @relative, i32 0)
  %nine = load i32, ptr %far
  call void @show(i32 %nine)
  %label = load ptr, ptr @labels
  %ten = call i32 @jump(ptr %label)
  call void @show(i32 %ten)
  %eleven = call i32 @other_name()
  call void @show(i32 %eleven)
  %twelve = call i32 @with_macro()
  call void @show(i32 %twelve)
  %thirteen = call i32 @through_label()
  call void @show(i32 %thirteen)
  %fourteen = call i32 @chosen()
  call void @show(i32 %fourteen)
  %fifteen = load i32, ptr @__start_entries
  call void @show(i32 %fifteen)
  %sixteen = load i32, ptr getelementptr (i32, ptr @__start_entries, i64 1)
  call void @show(i32 %sixteen)
  %tentative = load i32, ptr @tentative
  %is_absent = icmp eq ptr @absent, null
  %chosen = select i1 %is_absent, i32 %tentative, i32 0
  %seventeen = call i32 @abs(i32 %chosen)
  call void @show(i32 %seventeen)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
