//! Compiles and runs the Rust samples in the README and the docs.

#![forbid(unsafe_code)]

macro_rules! samples {
    ($name:ident, $path:literal) => {
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    };
}
samples!(battle, "docs/battle.md");
samples!(kit, "docs/kit.md");
samples!(orders, "docs/orders.md");
samples!(vision, "docs/vision.md");

samples!(embedding, "docs/embedding.md");

samples!(time, "docs/time.md");
samples!(peers, "docs/peers.md");

samples!(engine, "docs/engine.md");
samples!(saves, "docs/saves.md");

samples!(navigation, "docs/navigation.md");
samples!(streaming, "docs/streaming.md");
samples!(hosting, "docs/hosting.md");
samples!(testing, "docs/testing.md");
samples!(readme, "README.md");
