//! Whole projects by make and CMake.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::folder::Folder;

fn corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus")
}

/// Where cargo has unpacked the Lua that the corpus pins.
fn lua_sources() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    let answer = cargo.args(["metadata", "--locked", "--format-version=1"]).current_dir(corpus().join("sources"));
    let answer = answer.output().unwrap();
    assert!(answer.status.success(), "{}", String::from_utf8_lossy(&answer.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&answer.stdout).unwrap();
    let package = metadata["packages"].as_array().unwrap().iter().find(|it| it["name"] == "lua-src").unwrap();
    Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("lua-5.4.9")
}

const MAKEFILE: &str = "
CFLAGS = -O2 -Wall -Werror -MMD
LIBRARY = $(patsubst %.c,%.o,$(wildcard l*.c))
lua: main.o liblua.a
\t$(CC) $^ -lm -o $@
liblua.a: $(LIBRARY)
\t$(AR) rcs $@ $^
-include $(wildcard *.d)
";

const LUA_MAIN: &str = r#"#include "lauxlib.h"
#include "lualib.h"
int main(int argc, char **argv) {
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  return argc != 2 || luaL_dofile(state, argv[1]);
}
"#;

#[test]
fn make_builds_lua() {
    let folder = Folder::new(&[("Makefile", MAKEFILE), ("main.c", LUA_MAIN)]);
    let mut copy = folder.shell(r#"cp "$LUA"/*.[ch] "$CORPUS/workload.lua" "$CORPUS/lua.expected" ."#);
    assert_eq!(folder.end(copy.env("LUA", lua_sources()).env("CORPUS", corpus())).code, Some(0));
    let make = "HONE_FLAGS=-stats make -j2 CC=hone-cc CXX=hone-cxx";
    let (built, sources) = (folder.run(make), folder.run("LC_ALL=C ls *.c").out);
    // Two compiles may write into one line.
    assert!(sources.lines().all(|name| built.err.contains(name)) && sources.lines().count() > 30, "{}", built.err);
    assert!(!built.err.contains("without hone"), "{}", built.err);
    assert_eq!(folder.run("./lua workload.lua").out, folder.read("lua.expected"));
    assert_eq!(folder.run(&format!("touch lualib.h; {make} linit.o lzio.o")).optimized(), ["linit.c"]);
}

const CMAKE_LISTS: &str = "cmake_minimum_required(VERSION 3.20)
project(shapes C CXX)
include(CheckSymbolExists)
check_symbol_exists(puts stdio.h HAS_PUTS)
check_symbol_exists(no_such_function stdio.h HAS_OTHER)
if(NOT HAS_PUTS OR HAS_OTHER OR NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR \"a probe went wrong\")
endif()
add_library(shapes SHARED shapes.cpp)
add_executable(app \"the app.cpp\" twice.c)
target_precompile_headers(shapes PRIVATE shapes.h)
target_link_libraries(app shapes)
";

const SHAPES_H: &str = "#pragma once
#include <memory>
#include <stdexcept>
struct Shape { virtual ~Shape() = default; virtual int area() const = 0; };
std::unique_ptr<Shape> square(int side);
";

const SHAPES: &str = r#"#include "shapes.h"
struct Square : Shape {
  int side;
  explicit Square(int side) : side(side) { if (side < 0) throw std::invalid_argument("negative"); }
  int area() const override { return side * side; }
};
std::unique_ptr<Shape> square(int side) { return std::make_unique<Square>(side); }
"#;

const APP: &str = r#"#include "shapes.h"
#include <cstdio>
#include <vector>
extern "C" int twice(int);
struct Noisy { ~Noisy() { std::puts("unwound"); } };
int main() {
  std::vector<std::unique_ptr<Shape>> shapes;
  try {
    Noisy noisy;
    for (int side = 3;; side--) shapes.push_back(square(side));
  } catch (const std::exception &error) { std::puts(error.what()); }
  int sum = 0;
  for (auto &shape : shapes) sum += shape->area();
  std::printf("%d\n", twice(sum));
}
"#;

#[test]
fn cmake_builds_a_cxx_project() {
    let twice = "int twice(int x) { return 2 * x; }\n";
    let files = [("CMakeLists.txt", CMAKE_LISTS), ("shapes.h", SHAPES_H), ("shapes.cpp", SHAPES)];
    let folder = Folder::named("a project", &[&files[..], &[("the app.cpp", APP), ("twice.c", twice)]].concat());
    folder.run("CC=hone-cc CXX=hone-cxx cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo");
    let built = folder.run("HONE_FLAGS=-stats cmake --build build");
    let names: Vec<_> = built.optimized().iter().filter_map(|path| path.rsplit('/').next()).collect();
    assert_eq!(names, ["shapes.cpp", "the app.cpp", "twice.c"]);
    assert_eq!(folder.run("build/app").out, "unwound\nnegative\n28\n");
}
