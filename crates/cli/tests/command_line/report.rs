//! `--report`, as a browser reads it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{SOURCE, example, hone, stdout_of};

/// The page as Chromium has parsed it. There, a `<` in text is always `&lt;`.
fn document(page: &Path) -> String {
    let offline = ["--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"];
    let mut chromium = Command::new("chromium");
    // Chromium's sandbox does not start as root, which the tests are in a container.
    chromium.args(["--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]).args(offline);
    chromium.envs(["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"].map(|name| (name, "disabled:")));
    stdout_of(chromium.arg(format!("--user-data-dir={}", page.with_extension("profile").display())).arg(page))
}

#[test]
fn the_page_has_every_part_and_keeps_hostile_text_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let (input, page) = (folder.path().join("<img src=x>&amp;.ll"), folder.path().join("report.html"));
    let hostile = r#"define i32 @"</summary><script>alert(1)</script>"(i32 %"<svg onload=alert(2)>") {
"<!--":
  call void asm sideeffect "</pre><iframe>&lt;", ""()
  %"\22><b>\FF" = add i32 %"<svg onload=alert(2)>", 0
  ret i32 %"\22><b>\FF"
}"#;
    fs::write(&input, fs::read_to_string(example("clamp.ll")).unwrap() + hostile).unwrap();
    let run = hone(&["-O2", "-S", "--report", page.to_str().unwrap(), input.to_str().unwrap()], "");
    assert_eq!((run.status, run.err.as_str()), (0, ""));

    let document = document(&page);
    let element = |tag: &str| tag.split([' ', '>']).next().unwrap().to_owned();
    let elements: BTreeSet<String> =
        document.split('<').skip(1).filter(|tag| !tag.starts_with('/')).map(element).collect();
    let own = "!DOCTYPE a b body del details div h1 h2 head html i ins meta nav p pre section small span style summary \
        table tbody td th thead title tr";
    assert_eq!(elements, own.split(' ').map(String::from).collect());
    let instructions = run.out.lines().filter(|line| line.starts_with("  ")).count();
    let expected = [
        "&lt;img src=x&gt;&amp;amp;.ll</h1>",
        r#"<summary>@"&lt;/summary&gt;&lt;script&gt;alert(1)&lt;/script&gt;"</summary>"#,
        r#"asm sideeffect "&lt;/pre&gt;&lt;iframe&gt;&amp;lt;""#,
        r#"<del>-   %"\22&gt;&lt;b&gt;\FF" = add i32 %"&lt;svg onload=alert(2)&gt;", 0</del>"#,
        &format!("<b>19</b> instructions became <b>{instructions}</b>"),
        "<td>instcombine</td><td>shift_of_shift</td>",
        "<del>-   %slot = alloca i32, align 4</del>",
        ". sroa <small>",
    ];
    for part in expected {
        assert!(document.contains(part), "no {part} in {document}");
    }
}

#[test]
fn functions_can_be_chosen() {
    let source = SOURCE.to_owned() + &SOURCE.replace("@f", "@g");
    let page = hone(&["-O2", "-disable-output", "--report=-", "--report-function=g"], &source).out;
    assert!(page.contains("<summary>@g<") && !page.contains("@f"), "{page}");
    assert_eq!(hone(&["-O2", "-disable-output", "--report=-", "--report-function=h"], &source).status, 1);
}
