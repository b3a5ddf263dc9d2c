//! Compiles the programs in `tests/refused`. Each line there that ends in `//~ TEXT` must get an
//! error that holds TEXT, and no other line may get one. Matching a phrase, and not the compiler's
//! whole output, lets the test pass on any version of Rust.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

#[test]
fn programs_that_would_break_a_law_do_not_compile() {
    let engine = Path::new(env!("CARGO_MANIFEST_DIR"));
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("refused");
    let programs = ["borrows", "fields", "systems"];
    let source = |name: &str| engine.join(format!("tests/refused/{name}.rs"));

    let mut manifest = format!(
        "[workspace]\n[package]\nname = \"refused\"\nedition = \"2024\"\n\
         [dependencies]\nretick = {{ path = {engine:?}, default-features = false }}\n"
    );
    manifest.extend(
        programs.map(|name| format!("[[bin]]\nname = {name:?}\npath = {:?}\n", source(name))),
    );
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::copy(engine.join("../Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let output = Command::new(env!("CARGO"))
        .args([
            "check",
            "--offline",
            "--keep-going",
            "--message-format=json",
            "--target-dir=target",
        ])
        .env_remove("RUSTFLAGS")
        .current_dir(&package)
        .output()
        .unwrap();
    let messages: Vec<Value> = (String::from_utf8_lossy(&output.stdout).lines())
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();

    for name in programs {
        let errors: Vec<_> = (messages.iter())
            .filter(|line| line["target"]["name"] == name && line["message"]["level"] == "error")
            .filter_map(|line| {
                let spans = line["message"]["spans"].as_array()?;
                let number =
                    spans.iter().find(|span| span["is_primary"] == true)?["line_start"].as_u64()?;
                Some((number, line["message"]["rendered"].as_str()?))
            })
            .collect();
        let mut expected = BTreeSet::new();
        for (line, number) in fs::read_to_string(source(name)).unwrap().lines().zip(1..) {
            let Some((_, phrase)) = line.split_once("//~ ") else { continue };
            // The compiler quotes the line, and with it the comment.
            let holds = |text: &str| text.lines().any(|l| !l.contains("//~") && l.contains(phrase));
            assert!(
                errors.iter().any(|&(at, text)| at == number && holds(text)),
                "{name}.rs:{number} should be refused with `{phrase}`:\n{}{}",
                errors
                    .iter()
                    .filter(|(at, _)| *at == number)
                    .map(|(_, text)| *text)
                    .collect::<String>(),
                String::from_utf8_lossy(&output.stderr)
            );
            expected.insert(number);
        }
        assert!(!expected.is_empty());
        assert_eq!(errors.iter().find(|(at, _)| !expected.contains(at)), None, "in {name}.rs");
    }
}
