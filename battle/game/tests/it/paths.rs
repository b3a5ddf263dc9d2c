use crate::program::Program;

/// The right-hand column can be reached only through a gap one cell wide, and its top not at all.
fn with_a_map() -> Program {
    let program = Program::new();
    let map = "type octile\nheight 4\nwidth 5\nmap\n...@.\n...@@\n.....\n...@.\n";
    let rows =
        ["0\t0\t1\t1", "0\t0\t4\t3", "0\t0\t4\t0"].map(|it| format!("0\ta.map\t5\t4\t{it}\t0\n"));
    std::fs::write(program.path("a.map"), map).unwrap();
    std::fs::write(program.path("a.scen"), format!("version 1\n{}", rows.concat())).unwrap();
    program
}

#[test]
fn path_prints_each_length_or_none() {
    let program = with_a_map();
    assert_eq!(program.run("path a.map a.scen").out, "1.414214\n5.828427\nnone\n");
    let wide = program.json("path a.map a.scen --radius 1");
    assert_eq!(wide["lengths"], serde_json::json!([std::f64::consts::SQRT_2, null, null]));
}

#[test]
fn path_refuses_a_bad_file_and_a_bad_radius() {
    let program = with_a_map();
    assert!(program.refusal(2, "path a.map a.scen --radius 9").contains("from 0 to 4"));
    assert!(program.refusal(1, "path b.map a.scen").contains("b.map: cannot be read"));
    program.edit("a.scen", "4\t3", "7\t3");
    assert!(program.refusal(1, "path a.map a.scen").contains("a.scen, line 3: the goal (7, 3)"));
}
