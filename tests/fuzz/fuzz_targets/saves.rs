#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| _ = retick_fuzz::saves::run(data));
