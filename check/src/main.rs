fn main() -> std::process::ExitCode {
    gepsink_check::main()
}
