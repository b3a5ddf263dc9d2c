//! The header against the code.

use std::path::Path;

#[test]
fn the_header_is_what_cbindgen_makes_of_the_code() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let (mut generated, path) = (Vec::new(), root.join("include/retick.h"));
    builder.generate().unwrap().write(&mut generated);
    if std::env::var_os("RETICK_WRITE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let (generated, kept) =
        (String::from_utf8(generated).unwrap(), std::fs::read_to_string(path).unwrap());
    assert!(
        kept.lines().eq(generated.lines()),
        "include/retick.h is out of date; run `RETICK_WRITE_HEADER=1 cargo test -p retick-capi header`"
    );
}
