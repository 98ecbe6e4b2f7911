; RUN: -passes=inline

; CHECK: define i32 @baseline(i32 %x) #0 {
; CHECK:   ret i32 %x
; CHECK: }
define i32 @baseline(i32 %x) "target-cpu"="x86-64" "target-features"="+sse,+sse2" {
  ret i32 %x
}

; CHECK: define i32 @newer(i32 %x) #1 {
; CHECK:   ret i32 %x
; CHECK: }
define i32 @newer(i32 %x) "target-cpu"="x86-64" "target-features"="+sse4.2" {
  ret i32 %x
}

; The processor has the features of only one callee.
; CHECK: define i32 @names_none(i32 %x) #2 {
; CHECK:   %b = call i32 @newer(i32 %x)
; CHECK:   ret i32 %b
; CHECK: }
define i32 @names_none(i32 %x) "target-cpu"="x86-64" {
  %a = call i32 @baseline(i32 %x)
  %b = call i32 @newer(i32 %a)
  ret i32 %b
}

; CHECK: define i32 @turns_one_off(i32 %x) #3 {
; CHECK:   %a = call i32 @baseline(i32 %x)
; CHECK:   ret i32 %a
; CHECK: }
define i32 @turns_one_off(i32 %x) "target-cpu"="x86-64" "target-features"="-sse" {
  %a = call i32 @baseline(i32 %x)
  ret i32 %a
}

; CHECK: attributes #0 = { "target-cpu"="x86-64" "target-features"="+sse,+sse2" }
; CHECK: attributes #1 = { "target-cpu"="x86-64" "target-features"="+sse4.2" }
; CHECK: attributes #2 = { "target-cpu"="x86-64" }
; CHECK: attributes #3 = { "target-cpu"="x86-64" "target-features"="-sse" }
