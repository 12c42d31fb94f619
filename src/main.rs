fn main() -> std::process::ExitCode {
    sudoku_captcha::run_command_line()
}
