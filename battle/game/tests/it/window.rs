//! `retick play` with no display. `.ci/steps/60-window.sh` plays with one.

use crate::program::Program;

#[test]
fn with_no_display_it_says_so_and_points_to_run() {
    let program = Program::new();
    let mut command = program.command("play dungeon");
    for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
        command.env_remove(name);
    }
    let output = command.output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(errors.contains("no display") && errors.contains("retick run"), "{errors}");
}
