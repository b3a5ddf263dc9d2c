//! Runs the demo, and reads its report as a newcomer would.

use std::process::Command;

#[test]
fn ten_thousand_units_fight_and_the_rewound_ticks_come_out_the_same() {
    let output = Command::new(env!("CARGO_BIN_EXE_retick-demo")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report = String::from_utf8(output.stdout).unwrap();
    let rows: Vec<Vec<&str>> = (report.lines().map(|line| line.split_whitespace().collect()))
        .filter(|row: &Vec<_>| row.first().is_some_and(|tick| tick.parse::<u32>().is_ok()))
        .collect();

    let [start, .., before, end, rewound, again] = &rows[..] else { panic!("{report}") };
    assert_eq!(start[..2], ["0", "10000"]);
    assert_eq!((before[0], end[0]), ("540", "600"));
    assert_eq!((rewound, again), (before, end));
    let kills = |row: &[&str]| row[4].parse::<u32>().unwrap();
    assert!(kills(end) > kills(before), "{report}");
    assert!(report.trim_end().ends_with(end[5]), "{report}");
}
