fn main() {
    puzc::run_command_line()
}
