; RUN: -passes=inferattrs,function-attrs
@kept = global ptr null
declare i64 @strlen(ptr)

define i64 @reads(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  ret i64 %n
}

; The first parameter is only written, and the second escapes.
define void @writes(ptr %p, ptr %q) {
  %n = call i64 @reads(ptr %q)
  store i64 %n, ptr %p
  store ptr %q, ptr @kept
  ret void
}

; It may never end.
define void @spins(ptr %p) {
entry:
  br label %again
again:
  %v = load volatile i1, ptr %p
  br i1 %v, label %again, label %done
done:
  ret void
}

; The linker may pick another definition.
define linkonce_odr void @replaceable(ptr %p) {
  ret void
}
