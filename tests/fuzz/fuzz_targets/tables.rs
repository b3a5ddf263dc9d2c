#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| drop(retick_fuzz::tables::run(data)));
