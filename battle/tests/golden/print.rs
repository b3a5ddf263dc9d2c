//! Prints what `checksums.txt` must hold under today's rules.

mod fights;

fn main() {
    print!("{}", fights::checksums(1, retick_battle::crowd::VectorWidth::Bits128));
}
