//! Alias metadata. Each object gets one class, and accesses to different classes say that they are apart.

use super::{I32, Writer};

/// `int`, `float` and two fields of a struct, with tags that are more general for each.
pub(super) const TYPES: &str = r#"!3 = !{!"root"}
!4 = !{!"char", !3, i64 0}
!5 = !{!"int", !4, i64 0}
!6 = !{!"float", !4, i64 0}
!7 = !{!"long", !4, i64 0}
!8 = !{!"pair", !7, i64 0, !7, i64 8}
!9 = !{!4, !4, i64 0}
!10 = !{!5, !5, i64 0}
!11 = !{!6, !6, i64 0}
!12 = !{!7, !7, i64 0}
!13 = !{!8, !7, i64 0}
!14 = !{!8, !7, i64 8}
"#;
const TAGS: [&[&str]; CLASSES] = [&["!10"], &["!11", "!11", "!9"], &["!13", "!13", "!12"], &["!14", "!14", "!12"]];
const CLASSES: usize = 4;
const FIRST_FREE_NODE: usize = 15;

impl Writer<'_> {
    /// Defines a node, in whose operands `self` is its own name.
    fn node(&mut self, operands: &str) -> String {
        let name = format!("!{}", FIRST_FREE_NODE + self.declarations.len());
        let distinct = if operands.contains("self") { "distinct " } else { "" };
        self.declarations.push(format!("{name} = {distinct}!{{{}}}", operands.replace("self", &name)));
        name
    }

    pub(super) fn classify_objects(&mut self) {
        // The arguments may overlap, which is undefined if their classes differ.
        let of_arguments = self.chance(70).then(|| self.rng.usize(..CLASSES));
        for object in self.objects.clone() {
            let class = of_arguments.filter(|_| object == "%p" || object == "%q");
            self.classes.insert(object, class.unwrap_or_else(|| self.rng.usize(..CLASSES)));
        }
        if self.chance(50) {
            let domain = self.node("self");
            let scopes: Vec<String> = (0..CLASSES).map(|_| self.node(&format!("self, {domain}"))).collect();
            for own in &scopes {
                let others: Vec<&str> = scopes.iter().filter(|&other| other != own).map(String::as_str).collect();
                let lists = format!(", !alias.scope {}, !noalias {}", self.node(own), self.node(&others.join(", ")));
                self.scope_lists.push(lists);
            }
        }
    }

    /// What may follow an access through the pointer.
    pub(super) fn alias_metadata(&mut self, pointer: &str) -> String {
        let Some(&class) = self.classes.get(pointer).filter(|_| self.details.u8(..5) > 0) else { return String::new() };
        let tag = TAGS[class][self.details.usize(..TAGS[class].len())];
        self.scope_lists.get(class).cloned().unwrap_or_else(|| format!(", !tbaa {tag}"))
    }

    /// What is left of a call with `noalias` arguments once it is inlined. In a loop it holds for one round only.
    pub(super) fn scoped_copy(&mut self) {
        let domain = self.node("self");
        let scope = self.node(&format!("self, {domain}"));
        let (list, source) = (self.node(&scope), self.address(false));
        let target = self.temporary(format!("getelementptr i8, ptr {source}, i64 4"));
        let [source, target] = if self.chance(70) { [source, target] } else { [target, source] };
        self.emit(format!("call void @llvm.experimental.noalias.scope.decl(metadata {list})"));
        self.define(I32, format!("load i32, ptr {source}, !alias.scope {list}"));
        let value = self.value(I32);
        self.emit(format!("store i32 {value}, ptr {target}, !noalias {list}"));
    }
}
